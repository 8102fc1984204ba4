from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stemloop
from helpers import CLOVERLEAF, REPOSITORY, TRNA, pair_set, random_rna
from stemloop.datasets.knots import knot_domains
from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import parse_structure, unpaired_table
from stemloop.formats.records import Record
from stemloop.predictors.homology.alignment import SUBSTITUTION, align, columns_of, realign, states_of
from stemloop.predictors.homology.estimation import build_library
from stemloop.predictors.homology.library import EMPTY
from stemloop.predictors.homology.relatives import assign_families, find_relatives
from stemloop.predictors.homology.screen import screen
from stemloop.predictors.loading import load_tvae
from stemloop.predictors.tvae.candidates import Evidence, _crossing
from stemloop.predictors.tvae.examples import training_examples
from stemloop.structure.metrics import f1
from stemloop.structure.pairs import to_dotbracket

FAMILIES = REPOSITORY / "resources/example/families.tsv"


@given(st.integers(0, 10_000))
def test_alignment_is_optimal_and_its_traceback_earns_its_score(seed):
    rng = np.random.default_rng(seed)
    profile = random_rna(24, seed)
    cut, inserted = rng.integers(8, 16), random_rna(rng.integers(4), seed + 1)
    query = profile[rng.integers(3) : cut] + inserted + profile[cut + rng.integers(4) :]
    n, m = len(query), len(profile)
    match = SUBSTITUTION[encode(query)][:, encode(profile)] + 8  # both bases are unpaired

    def gap(length):
        return 60 + 6 * (length - 1) if length else 0

    @cache
    def from_match(i, j):
        ending = -min(gap(n - 1 - i) + 3 * (m - 1 - j), 3 * (n - 1 - i) + gap(m - 1 - j))
        onward = (from_match(a, b) - gap(a - i - 1) - gap(b - j - 1) for a in range(i + 1, n) for b in range(j + 1, m))
        return match[i, j] + max([ending, *onward])

    def lead_in(i, j):
        return min(gap(i) + 3 * j, 3 * i + gap(j))

    score, base_of = align(
        encode(query), states_of(unpaired_table(n)), columns_of(encode(profile), unpaired_table(m)), 0, m
    )
    assert 10 * score == pytest.approx(max(from_match(i, j) - lead_in(i, j) for i in range(n) for j in range(m)))
    j = np.flatnonzero(base_of >= 0)
    i = base_of[j]
    gaps = sum(gap(step - 1) for step in (*np.diff(i), *np.diff(j)))
    assert 10 * score == pytest.approx(
        match[i, j].sum() - gaps - lead_in(i[0], j[0]) - lead_in(n - 1 - i[-1], m - 1 - j[-1])
    )


def test_crossing_probability_equals_brute_force():
    matrix = np.triu(np.random.default_rng(0).random((14, 14), np.float32), 1)
    i, j = np.nonzero(matrix)
    expected = [
        matrix[i, j][((i < a) & (a < j) & (j < b)) | ((a < i) & (i < b) & (b < j))].sum()
        for a, b in zip(i, j, strict=True)
    ]
    assert _crossing(matrix, i, j) == pytest.approx(expected, abs=1e-4)


def test_unnamed_rnas_get_their_relatives_family():
    records = stemloop.read(FAMILIES)
    truth = [record.family for record in records]
    for record in records[:10] + records[11::2]:
        record.family = ""
    families = assign_families(records, find_relatives(records, 1))
    assert families[:10] == ["like sim1.1"] * 10
    assert np.mean([ours == theirs for ours, theirs in zip(families[10:], truth[10:], strict=True)]) > 0.97


def test_a_profile_needs_three_different_rnas():
    a, b, c = stemloop.read(FAMILIES)[:3]
    for members, expected in (([a, b, b, a], 0), ([a, b, c], 1)):
        assert (
            min(len(build_library(members, find_relatives(members, 1), np.ones(len(members), bool)).families), 1)
            == expected
        )


def test_no_example_sees_its_own_structure_through_a_profile():
    """Each family has three members, so a profile that left one out cannot exist."""
    records = [record for number, record in enumerate(stemloop.read(FAMILIES)) if number % 10 < 3]
    examples = training_examples(
        records, find_relatives(records, 1), np.ones(len(records)), Evidence(None, EMPTY, False), True, 0, 1
    )
    family_of = {encode(record.sequence).tobytes(): record.family for record in records}
    assert any(example.candidates.family for example in examples)
    assert all(example.candidates.family != family_of[example.candidates.bases.tobytes()] for example in examples)


def test_a_users_family_teaches_a_pseudoknot_without_retraining(write):
    structure = "....((((((....[[[[[[..))))))......((((.....)))).....]]]]]]...."
    rng, founder, members = np.random.default_rng(0), list(random_rna(len(structure), 5, "AACGU")), []
    for _ in range(9):
        bases = [rng.choice(list("ACGU")) if rng.random() < 0.1 else base for base in founder]
        for i, j in pair_set(parse_structure(structure)):
            bases[i], bases[j] = ["AU", "UA", "GC", "CG"][rng.integers(4) if rng.random() < 0.15 else i * j % 7 % 4]
        members.append("".join(bases))
    rows = "".join(f"m{k} {member}\n" for k, member in enumerate(members[1:]))
    family = write("mine.sto", f"# STOCKHOLM 1.0\n#=GF ID my_knot\n{rows}#=GC SS_cons {structure}\n//\n")
    before, after = (stemloop.fold(members[0], families=families, samples=0)[0] for families in ([], family))
    assert (before.supported_by, after.supported_by) == ("none", "my_knot")
    taught = pair_set(parse_structure(structure))
    assert not taught <= pair_set(parse_structure(before.structure))
    assert taught <= pair_set(parse_structure(after.structure))  # the complete style may also extend the helices
    (core,) = stemloop.fold(members[0], families=family, style="core", samples=0)
    assert f1(parse_structure(core.structure), parse_structure(structure)) > 0.9
    with pytest.raises(stemloop.InputError, match="needs 3 different RNAs"):
        stemloop.fold(members[0], families=write("one.dbn", f">a\n{members[0]}\n{structure}\n"))


def test_the_screen_ranks_profiles_as_full_alignment_does():
    library, bases = load_tvae("bundled").evidence.library, encode(TRNA)
    states, profiles = states_of(parse_structure(CLOVERLEAF)), library.shortlist(bases, 3000)[::15]
    rough = screen(bases, states, library.columns, library.starts[profiles], library.lengths[profiles])
    exact = [align(bases, states, library.columns, *library.starts[k : k + 2])[0] for k in profiles]
    assert np.corrcoef(rough, exact)[0, 1] > 0.98
    assert np.argmax(exact) in np.argsort(-rough)[:5]


def test_realigning_brings_covarying_helices_into_register():
    structure, rng, right = parse_structure(CLOVERLEAF), np.random.default_rng(0), np.zeros(2)
    columns, tables = columns_of(encode(TRNA), structure), (structure.astype(np.int16), np.full(76, 16, np.uint8))
    affinity, states = (structure[:, None] == np.arange(76)).astype(np.float32), states_of(unpaired_table(76))
    for _ in range(40):
        bases = np.where(rng.random(76) < 0.3, rng.integers(4, size=76), encode(TRNA)).astype(np.uint8)
        for i, j in pair_set(structure):
            bases[i] = rng.integers(4)
            bases[j] = 3 - bases[i]
        best, first = align(bases, states, columns, 0, 76)
        score, second = realign(bases, states, affinity, columns, 0, *tables, first)
        assert score <= best
        right += [np.mean(base_of == np.arange(76)) / 40 for base_of in (first, second)]
    assert right[1] > right[0] + 0.03


def test_a_pseudoknot_is_cut_out_whole():
    knot = "((((..[[[[.))))....]]]]"
    text = f"(((.......{knot}.......)))..((...))"
    (domain,) = knot_domains(Record("r", random_rna(len(text), 0), parse_structure(text)), np.random.default_rng(0))
    assert to_dotbracket(domain.structure).strip(".") == knot
