"""The search for families, the libraries, and folding with their hits."""

from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stemloop
from helpers import CLOVERLEAF, TRNA, pair_set, random_rna, rows, run_workflow, stemloop_command
from stemloop.families.background import background_scores
from stemloop.families.estimation import AlignedMembers, estimate_model
from stemloop.families.filters import BAND, _ungapped_matches, find_anchors, ungapped_table
from stemloop.families.models import UNITS_PER_BIT, FamilyModels, Move
from stemloop.families.overlaps import best_hits
from stemloop.families.search import Hit, search
from stemloop.families.shuffles import dinucleotide_shuffle
from stemloop.families.viterbi import Region, _end_cost, best_path
from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import parse_structure
from stemloop.formats.records import make_record
from stemloop.formats.stockholm import Family
from stemloop.predictors.loading import load_family_models, load_tvae

FIVE_S = (
    "UGCCUGGCGGCCGUAGCGCGGUGGUCCCACCUGACCCCAUGCCGAACUCAGAAGUGAAAC"
    "GCCGUAGCGCCGAUGGUAGUGUGGGGUCUCCCCAUGCGAGAGUAGGGAACUGCCAGGCAU"
)
GUIDE_SCAFFOLD = "GUUUUAGAGCUAGAAAUAGCAAGUUAAAAUAAGGCUAGUCCGUUAUCAACUUGAAAAAGUGGCACCGAGUCGGUGCUUUU"
KNOT = "..((((((....[[[[[[..))))))......(((((.....))))).....]]]]]]..((((((....))))))"


@pytest.fixture(scope="module")
def models():
    return load_family_models(None)


def relatives(structure, count, seed, change=0.15):
    """Members of a made-up family, whose pairs change together."""
    rng, founder = np.random.default_rng(seed), random_rna(len(structure), seed)
    for _ in range(count):
        bases = [rng.choice(list("ACGU")) if rng.random() < change else base for base in founder]
        for i, j in pair_set(parse_structure(structure)):
            bases[j] = "UGCA"["ACGU".index(bases[i])]
        yield "".join(bases)


def stockholm(members, structure, *lines):
    body = "".join(f"m{k} {member}\n" for k, member in enumerate(members))
    return "# STOCKHOLM 1.0\n" + "".join(f"#=GF {line}\n" for line in lines) + f"{body}#=GC SS_cons {structure}\n//\n"


def model_of(texts, structure):
    members = AlignedMembers.as_given([make_record("", 0, text, structure) for text in texts])
    return estimate_model(members, Family("", "toy"), is_from_alignment=True)


@given(st.integers(0, 10**6), st.integers(1, 5), st.integers(1, 7), st.booleans())
def test_the_alignment_is_the_best_of_all_paths(seed, columns, length, is_cut_off):
    rng = np.random.default_rng(seed)
    margin = 0 if is_cut_off else 1
    bases = rng.integers(4, size=length + 2 * margin).astype(np.uint8)
    background = rng.integers(-8, 8, len(bases)).astype(np.int16)
    emission = rng.integers(-60, 60, (4, columns)).astype(np.int32)
    costs = rng.integers(0, 30, (len(Move), columns)).astype(np.uint8)
    anchor = int(rng.integers(columns))

    def score_of(path):
        """`path` holds each match as (column, base)."""
        (first, start), (last, stop) = path[0], path[-1]
        total = sum(int(emission[bases[i], j]) - int(background[i]) for j, i in path)
        total -= _end_cost(first, columns, start == 0) + _end_cost(columns - 1 - last, columns, stop == len(bases) - 1)
        for (j, i), (k, m) in pairwise(path):
            own = costs.astype(int)
            if k > j + 1 and m > i + 1:
                return -np.inf
            if k > j + 1:
                total -= own[Move.OPEN_DELETION, j] + own[Move.EXTEND_DELETION, j + 1 : k - 1].sum()
                total -= own[Move.CLOSE_DELETION, k - 1]
            elif m > i + 1:
                total -= own[Move.OPEN_INSERTION, j] + (m - i - 2) * own[Move.EXTEND_INSERTION, j]
            else:
                total -= own[Move.MATCH, j]
        return total if first <= anchor <= last else -np.inf

    @cache
    def paths(column, base):
        starts = [(j, i) for j in range(column, columns) for i in range(base, margin + length)]
        return [()] + [((j, i), *rest) for j, i in starts for rest in paths(j + 1, i + 1)]

    score, base_of = best_path(
        bases, background, emission, costs, Region(margin, margin + length, 0, columns - 1, margin, anchor)
    )
    assert score == max(map(score_of, paths(0, margin)[1:]))
    assert score == score_of([(j, i) for j, i in enumerate(base_of) if i >= 0])


@pytest.mark.parametrize(("length", "columns"), [(1, 3), (45, 700), (2500, 150)])
def test_the_first_filter_finds_the_diagonals_that_plain_sums_do(length, columns):
    rng, least = np.random.default_rng(length), 10 * UNITS_PER_BIT
    bases = rng.integers(4, size=length).astype(np.uint8)
    emission = (2 * rng.choice([-12, -12, -4, 12], (4, columns))).astype(np.int8)
    table = ungapped_table(emission, np.array([0, columns // 3, columns]))
    scores, expected = np.zeros(table.shape[1], int), set()
    for row, base in enumerate(bases):
        scores = np.maximum(np.append(0, scores[:-1]) + table[base], 0)
        expected.update((np.flatnonzero(scores > least // 2) - row).tolist())
    found = _ungapped_matches(bases, np.zeros(length, np.int16), table, least)
    assert {place - row for row, place in found} == expected
    assert expected or length == 1


@given(st.integers(0, 10**6), st.integers(1, 9), st.booleans())
def test_the_second_filter_joins_matches_across_a_gap(seed, gap, is_insertion):
    founder = random_rna(60, seed)
    model = model_of([founder] * 4, "." * 60)
    changed = (
        founder[:30] + random_rna(gap, seed + 1) + founder[30:] if is_insertion else founder[:30] + founder[30 + gap :]
    )
    bases = encode(random_rna(40, seed + 2) + changed + random_rna(40, seed + 3))
    background = np.zeros(len(bases), np.int16)
    anchors = find_anchors(bases, background, model.for_kernels, model.ungapped_scores, 16 * UNITS_PER_BIT, 0)
    _, score, base, column = anchors[anchors[:, 1].argmax()]
    assert score > model.emission.max(axis=0)[:36].sum()  # more than either side alone
    assert abs(base - 40 - column) < BAND


def test_a_model_is_a_probability_distribution():
    """Else its scores would be no log-odds, and its E-values would mean nothing."""
    texts = ["GGAC-UUCGGUCC", "GCACAUUCGGUGC", "AGA--UUCG-UCU", "GGGC-GAAAGCCC"]
    model = model_of(texts, "((((.....))))")
    chances = 2.0 ** (model.emission / UNITS_PER_BIT) / 4
    assert chances.sum(axis=0) == pytest.approx(1, abs=0.03)
    assert model.partner.tolist() == [11, 10, 9, 8, -1, -1, -1, -1, 3, 2, 1, 0]
    for pair in range(4):
        dependence = 2.0 ** (model.pair_scores[:, pair].reshape(4, 4) / UNITS_PER_BIT)
        assert chances[:, pair] @ dependence @ chances[:, 11 - pair] == pytest.approx(1, abs=0.05)
    move = dict(zip(Move, 2.0 ** -(model.costs / UNITS_PER_BIT), strict=True))
    insertions = move[Move.OPEN_INSERTION] / (1 - move[Move.EXTEND_INSERTION])
    assert move[Move.MATCH] + insertions + move[Move.OPEN_DELETION] == pytest.approx(1, abs=0.03)
    assert move[Move.EXTEND_DELETION] + move[Move.CLOSE_DELETION] == pytest.approx(1, abs=0.03)
    twice = FamilyModels.join([model_of(texts[:2], "(((.......)))"), model]).select([False, True])
    assert all((twice.arrays()[name] == array).all() for name, array in model.arrays().items())


def test_broken_pairs_lower_a_score():
    members = list(relatives(KNOT, 21, 0, change=0.3))
    model, whole = model_of(members[1:], KNOT), members[0]
    broken = list(whole)
    for _, j in sorted(pair_set(parse_structure(KNOT)))[::2]:
        broken[j] = members[1][j] if members[1][j] != whole[j] else members[2][j]
    scores = [max(hit.score for hit in search(encode(text), model, 10)) for text in (whole, "".join(broken))]
    assert scores[0] > scores[1] + 5


def test_the_bundled_library_has_all_of_rfam(models):
    assert sum(key.startswith("RF") for key in models.by_key) == 4108 == len(models.by_key)
    assert all(family.name and family.description for family in models.families)
    assert models.by_key["RF00005"] == Family("RF00005", "tRNA", "tRNA", "CL00001", gathering=29)
    assert set(load_tvae("bundled").evidence.library.families) <= {"", *models.by_key}


@pytest.mark.parametrize("letters", ["ACGU", "AAAUUUCG", "GGCCAU"])
def test_e_values_bound_the_hits_in_shuffled_sequence(models, letters):
    repeats = "A" * 300 + "CA" * 150 + "N" * 500 + "UUAGGG" * 50 + "GAUC" * 80
    shuffled = dinucleotide_shuffle(encode(random_rna(60_000, 1, letters)), np.random.default_rng(0))
    assert len(best_hits(search(np.concatenate([shuffled, encode(repeats)]), models, 3))) <= 3


def test_a_repeat_is_no_surprise():
    scores = background_scores(encode(random_rna(200, 0) + "CAG" * 20 + random_rna(200, 1))) / UNITS_PER_BIT
    assert scores[205:260].min() > 1
    assert abs(scores[:190].mean()) < 0.1


def test_overlaps_are_resolved_within_a_clan_but_not_its_small_elements():
    def hit(name, clan, start, stop, score, strand="+", coverage=1.0):
        return Hit(Family("", name, "", clan), start, stop, score, 0, (0, int(100 * coverage)), 100, strand)

    kept = best_hits(
        [
            hit("utr", "c", 900, 1300, 400),
            hit("other utr", "c", 950, 1300, 300),
            hit("hairpin", "c", 1000, 1040, 50),
            hit("fragment", "c", 1100, 1140, 40, coverage=0.3),
            hit("unrelated", "", 1200, 1400, 40),
            hit("mir", "", 5000, 5080, 70, "-"),
            hit("mir", "", 5002, 5080, 50),
        ]
    )
    assert [(own.family.name, own.strand) for own in kept] == [
        ("utr", "+"),
        ("hairpin", "+"),
        ("unrelated", "+"),
        ("mir", "-"),
    ]
    assert [family.name for family in kept[0].also_matches] == ["other utr", "fragment"]


@pytest.mark.parametrize("flank", [30, 100, 1500])
def test_two_families_fold_within_a_longer_rna(flank):
    parts = [random_rna(flank, 1), TRNA, random_rna(flank, 2), FIVE_S, random_rna(flank, 3)]
    starts = np.cumsum([0, *map(len, parts)])
    folded, alone = stemloop.fold(["".join(parts), FIVE_S], samples=4)
    assert folded.supported_by == "RF00005 tRNA; RF00001 5S_rRNA"
    assert [hit.start for hit in folded.families] == pytest.approx([starts[1], starts[3]], abs=4)
    for structure, least in ((folded.structure, 0.9), *((sample, 0.6) for sample in folded.samples)):
        pairs = pair_set(parse_structure(structure))
        for start, known in ((starts[1], CLOVERLEAF), (starts[3], alone.structure)):
            assert np.mean([(start + i, start + j) in pairs for i, j in pair_set(parse_structure(known))]) > least
    assert folded.pairs.sum_by_base(folded.pairs.p).max() < 1 + 1e-6
    assert (
        "(" in folded.structure[: starts[1]] + folded.structure[starts[2] : starts[3]] + folded.structure[starts[4] :]
    )


def test_a_family_that_is_cut_off_at_an_end_is_found():
    (folded,) = stemloop.fold(random_rna(150, 0) + FIVE_S[:70], samples=0)
    (hit,) = folded.families
    assert (hit.family.name, hit.stop) == ("5S_rRNA", 220)
    assert hit.coverage == pytest.approx(0.6, abs=0.1)


@pytest.mark.parametrize("marks", [{60: "x", 61: "x"}, {10: "(", 80: ")"}, {5: "(", 190: ")"}, {75: "|"}])
def test_constraints_hold_beside_a_family(marks):
    sequence = random_rna(60, 1) + TRNA + random_rna(60, 2)
    constraint = "".join(marks.get(place, ".") for place in range(len(sequence)))
    (folded,) = stemloop.fold(sequence, constraints=constraint, samples=3)
    for partners in map(parse_structure, (folded.structure, *folded.samples)):
        assert [partners[place] >= 0 for place in marks] == [mark != "x" for mark in marks.values()]
        assert pair_set(parse_structure(constraint.replace("x", ".").replace("|", "."))) <= pair_set(partners)


def test_a_guide_rna_keeps_its_repeat_stem():
    guides = [random_rna(20, seed) + GUIDE_SCAFFOLD for seed in range(30)]
    stem = {(21 + k, 48 - k) for k in range(5)} | {(28 + k, 39 - k) for k in range(4)}

    def lost(results):
        return sum(len(stem & pair_set(parse_structure(folded.structure))) < 6 for folded in results)

    results = stemloop.fold(guides, samples=0)
    assert all("tracrRNA" in folded.supported_by for folded in results)
    assert lost(results) <= lost(stemloop.fold(guides, method="loop", samples=0)) + 1 < 10


def test_the_table_and_report_list_each_family(write, tmp_path, open_report):
    rnas = write("a.fa", f">both\n{random_rna(50, 1)}{TRNA}{random_rna(50, 2)}{FIVE_S}\n>none\n{random_rna(90, 0)}\n")
    stemloop_command("fold", rnas, "--out", tmp_path / "out")
    listed = [(row["id"], row["accession"], row["description"]) for row in rows(tmp_path / "out/families.tsv")]
    assert listed == [("both", "RF00005", "tRNA"), ("both", "RF00001", "5S ribosomal RNA")]
    assert rows(tmp_path / "out/families.tsv")[0]["start"] == "51"
    assert (
        "RF00001 5S_rRNA (5S ribosomal RNA)"
        in open_report(tmp_path / "out/report.html").locator("#families").text_content()
    )


def test_a_library_adds_and_replaces_families_and_folds_one_beyond_the_window(write, tmp_path, open_report):
    long_structure = "((((((((" + (KNOT + ".....") * 11 + "))))))))"
    (new, *knots), (long, *longs) = relatives(KNOT, 9, 1), relatives(long_structure, 6, 2, change=0.05)
    text = stockholm(knots, KNOT, "AC RF00005", "ID =new", "DE A knot,", "DE <b>made up</b>")
    write("mine.sto", text + stockholm(longs, long_structure, "ID long"))
    write(
        "a.fa",
        f">new\n{random_rna(80, 5)}{new}{random_rna(80, 6)}\n>long\n{random_rna(150, 7)}{long}\n>five\n{FIVE_S}\n",
    )
    fold = {"inputs": "a.fa", "model": "library", "window": 200, "samples": 0, "report": False}
    output = run_workflow(tmp_path, {"library": {"alignments": "mine.sto"}, "fold": fold})
    assert "knows 4,109 families, 2 of them from your files" in output
    new, long, five = rows(tmp_path / "results/fold/structures.tsv")
    assert (new["supported_by"], long["supported_by"], five["supported_by"]) == (
        "RF00005 =new",
        "long",
        "RF00001 5S_rRNA",
    )
    for row, start, known in ((new, 80, KNOT), (long, 150, long_structure)):
        pairs = pair_set(parse_structure(row["structure"]))
        assert np.mean([(start + i, start + j) in pairs for i, j in pair_set(parse_structure(known))]) > 0.9
    assert (150, 150 + len(long_structure) - 1) in pairs or (151, 150 + len(long_structure) - 2) in pairs
    assert (
        "A knot, <b>made up</b>"
        in open_report(tmp_path / "results/library/report.html").locator("#families").text_content()
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# STOCKHOLM 1.0\na ACGU\nb ACGA\nc ACGC\n//\n", "SS_cons"),
        (stockholm(["ACGU", "ACGUA", "ACGC"], "(..)"), "covers 4 positions"),
    ],
)
def test_a_bad_alignment_names_its_fault(write, text, cause):
    with pytest.raises(stemloop.InputError, match=cause):
        stemloop.fold(TRNA, families=write("bad.sto", text))


def test_well_known_rnas_get_their_own_families(data):
    expected = {
        **dict.fromkeys(("tRNAPhe_yeast", "tRNALeu_Ecoli", "mt_tRNALys_human"), "tRNA"),
        **dict.fromkeys(("HDV_genomic", "HDV_antigenomic"), "HDV_ribozyme"),
        **dict.fromkeys(("TERRA_G4", "NRAS_G4", "Broccoli"), None),
        "5S_Ecoli": "5S_rRNA",
        "TPP_thiM_2GDI": "TPP",
        "preQ1_Bsu": "PreQ1",
        "tRNASec_human": "tRNA-Sec",
        "SARS2_FSE_88": "Corona_FSE",
        "premir21": "mir-21",
        "U1_human": "U1",
    }
    folded = {rna.id: rna for rna in stemloop.fold(stemloop.read(data / "faults/well_known.fa"), samples=0)}
    assert {name: next((hit.family.name for hit in folded[name].families), None) for name in expected} == expected
