"""`consensus`: its algorithms against brute force, then awkward sets, the three interfaces and the report."""

import itertools
import shutil
import subprocess

import numpy as np
import pytest
from Bio import AlignIO
from Bio.Seq import reverse_complement_rna
from hypothesis import given
from hypothesis import strategies as st

import stemloop
from helpers import CLOVERLEAF, TRNA, pair_set, random_rna, rows, run_workflow
from stemloop.cli import main
from stemloop.comparative import pairwise, sets
from stemloop.comparative.alignment import UNPLACED, _best_chain, with_insertions
from stemloop.comparative.covariation import branch_ends, covariation, neighbour_joining
from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import parse_structure
from stemloop.structure.metrics import f1

SHAPE = "..((((((..((((((.....))))))...((((((....))))))..))))))...."
KNOT = "..((((((...[[[[[[..))))))........]]]]]]..."
ODD_ID = "=1+1 <img src=x>"


def family(structure, count, seed=0, change=0.25):
    """Members of a star tree, in which both bases of a pair change together."""
    rng, partners = np.random.default_rng(seed), parse_structure(structure)
    root = rng.integers(4, size=len(partners))
    drawn = np.where(rng.random((count, len(root))) < change, rng.integers(4, size=(count, len(root))), root)
    closes = (partners >= 0) & (partners < np.arange(len(root)))
    return ["".join("ACGU"[base] for base in np.where(closes, 3 - row[partners], row)) for row in drawn]


def mean_f1(folded, structure):
    return np.mean([f1(parse_structure(rna.structure), parse_structure(structure)) for rna in folded])


def fasta(sequences, prefix="m"):
    return "".join(f">{prefix}{number}\n{sequence}\n" for number, sequence in enumerate(sequences))


def chains(n, m):
    """Every alignment, as its matches."""
    for size in range(1, min(n, m) + 1):
        for rows_, columns in itertools.product(*(itertools.combinations(range(k), size) for k in (n, m))):
            yield list(zip(rows_, columns, strict=True))


@given(st.integers(1, 5), st.integers(1, 5), st.integers(0, 99))
def test_posteriors_are_the_sums_over_all_alignments(n, m, seed):
    band, odds = np.random.default_rng(seed).exponential(3, (n, m)), pairwise.ODDS

    def end(bases):
        return odds.long_overhang + odds.overhang * odds.gap_extension ** (bases - 1) if bases else 1

    def between(down, across):
        gap = odds.gap_opening * odds.gap_extension ** (down + across - 1) * (1 - odds.gap_extension)
        return 0 if down and across else gap if down or across else 1

    expected, total = np.zeros((n, m)), 0
    for chain in chains(n, m):
        weight = end(chain[0][0]) * end(chain[0][1]) * end(n - 1 - chain[-1][0]) * end(m - 1 - chain[-1][1])
        weight *= np.prod([between(k - i - 1, x - j - 1) for (i, j), (k, x) in itertools.pairwise(chain)])
        weight *= np.prod([band[match] for match in chain])
        expected[tuple(zip(*chain, strict=True))] += weight
        total += weight
    forward, backward, log_odds = pairwise._posteriors(band, np.zeros(n, np.int64), m, odds)
    assert log_odds == pytest.approx(np.log(total))
    for links, matrix in ((forward, expected / total), (backward, expected.T / total)):
        assert links.p[:, 0] == pytest.approx(matrix.max(axis=1) * (matrix.max(axis=1) > 0.02), abs=1e-5)
        assert links.p == pytest.approx(np.take_along_axis(matrix, links.places, 1) * (links.p > 0), abs=1e-5)


def test_a_band_gives_the_posteriors_of_the_whole_matrix():
    first = encode(random_rna(300, 0))
    second = np.concatenate([first[:100], first[110:], first[:15]])
    whole = np.where(first[:, None] == second, 2.5, 0.4)
    low = np.clip(np.arange(300) - 40, 0, len(second) - 80)
    band = np.take_along_axis(whole, low[:, None] + np.arange(80), 1)
    banded, expected = (
        pairwise._posteriors(*own, len(second), pairwise.ODDS) for own in ((band, low), (whole, 0 * low))
    )
    assert banded[0].p == pytest.approx(expected[0].p, abs=1e-4)


@given(st.integers(1, 5), st.integers(1, 5), st.integers(0, 99))
def test_a_row_takes_the_best_chain_of_matches(n, m, seed):
    gains = np.maximum(np.random.default_rng(seed).normal(size=(n, m)), 0)
    bases, from_end = np.nonzero(gains[:, ::-1])
    row = _best_chain(bases, m - 1 - from_end, gains[bases, m - 1 - from_end], n, m)
    assert (np.diff(row[row != UNPLACED]) > 0).all()
    best = max(sum(gains[match] for match in chain) for chain in chains(n, m))
    assert sum(gains[base, column] for base, column in enumerate(row) if column != UNPLACED) == pytest.approx(best)


@given(st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=8), min_size=1, max_size=4))
def test_insertions_keep_the_order_and_the_matches(steps):
    given_rows = {k: np.where(own, np.cumsum(own), UNPLACED) for k, own in enumerate(steps)}
    found = with_insertions(given_rows)
    assert all((np.diff(row) > 0).all() for row in found.values())
    before, after = (np.concatenate([*own.values()]) for own in (given_rows, found))
    assert ((before[:, None] == before) == (after[:, None] == after))[before != UNPLACED].all()


def test_neighbour_joining_is_not_misled_by_long_branches():
    """Leaves 0 and 2 are closest, but the tree is ((0, 1), (2, 3))."""
    distances = np.array([[0, 11, 3, 12], [11, 0, 12, 21], [3, 12, 0, 11], [12, 21, 11, 0]], float)
    assert neighbour_joining(distances)[0] in ((0, 1), (2, 3))


def test_parsimony_needs_no_more_changes_than_any_labelling():
    letters = np.random.default_rng(0).integers(4, size=(4, 60)).astype(np.uint8)
    above, below = branch_ends(letters)
    totals = [
        sum(
            min((a != x) + (b != x) + (x != y) + (c != y) + (d != y) for x in range(4) for y in range(4))
            for a, b, c, d in letters[order].T.tolist()
        )
        for order in ([0, 1, 2, 3], [0, 2, 1, 3], [0, 3, 1, 2])
    ]
    assert (above != below).sum() in totals


def test_one_ancient_change_counts_once_however_many_inherit_it():
    rng = np.random.default_rng(0)
    clades = np.repeat(rng.integers(4, size=(2, 100)), 20, axis=0)
    letters = np.where(rng.random(clades.shape) < 0.03, rng.integers(4, size=clades.shape), clades).astype(np.uint8)
    letters[:, 0], letters[:, 2] = np.repeat([0, 2], 20), rng.integers(4, size=40)
    letters[:, [1, 3]] = 3 - letters[:, [0, 2]]
    changes, p = covariation(letters, np.array([0, 2]), np.array([1, 3]))
    assert changes[0] == 1
    assert p[0] > 0.05 > 1e-4 > p[1]


def test_sets_that_evolved_without_structure_seldom_covary():
    p = [pair.p for seed in range(12) for pair in stemloop.consensus(family("." * 80, 10, seed, 0.15)).columns.pairs]
    assert len(p) > 50
    assert np.mean(np.array(p) <= 0.05) <= 0.07


@pytest.mark.parametrize("structure", [SHAPE, KNOT])
def test_members_fold_better_together_and_their_pairs_covary(structure):
    members = family(structure, 16)
    together = stemloop.consensus(members)
    assert mean_f1(together.members, structure) > max(0.9, mean_f1(stemloop.fold(members, samples=0), structure))
    assert ("[" in together.structure) == ("[" in structure)
    assert sum(pair.covaries for pair in together.columns.pairs) >= 4


def test_strangers_fragments_flanks_and_copies_in_a_large_set():
    members = family(SHAPE, 40)
    awkward = {
        "stranger": random_rna(60, 1),
        "N": "N" * 50,
        "tiny": "A",
        "copy": members[0],
        "fragment": members[1][8:48],
    }
    awkward["flanked"] = random_rna(40, 2) + members[2] + random_rna(30, 3)
    sequences = awkward | {f"m{k}": member for k, member in enumerate(members)}
    found = stemloop.consensus(sequences)
    assert [rna.id for rna in found.members] == list(sequences)
    assert found.left_out.keys() == {"stranger", "N", "tiny"}
    assert all(row.replace("-", "") == sequences[name] for name, row in found.alignment.items())
    assert found.alignment["copy"] == found.alignment["m0"]
    assert mean_f1(found.members[6:], SHAPE) > 0.9
    assert mean_f1(found.members[4:5], SHAPE[8:48]) > 0.9
    assert pair_set(parse_structure(found.members[5].structure)) >= pair_set(parse_structure("." * 40 + SHAPE)) - {
        (42, 93)
    }


@pytest.mark.parametrize("sequences", [[TRNA], [TRNA, TRNA], [TRNA, random_rna(70, 0)]])
def test_without_a_relative_an_rna_folds_as_it_does_alone(sequences):
    assert stemloop.consensus(sequences).members[0].structure == CLOVERLEAF


def test_members_of_one_known_family_are_not_left_out():
    """Human mitochondrial tRNA-Lys and E. coli tRNA-Leu share little but their fold with yeast tRNA-Phe."""
    lysine = "CACUGUAAAGCUAACUUAGCAUUAACCUUUUAAGUUAAAGAUUAAGAGAACCAACACCUCUUUACAGUGACCA"
    leucine = "GCGAAGGUGGCGGAAUUGGUAGACGCGCUAGCUUCAGGUGUUAGUGUCCUUACGGACGUGGGGGUUCAAGUCCCCCCCCUCGCACCA"
    assert not stemloop.consensus([TRNA, lysine, leucine]).left_out


def test_a_known_family_counts():
    found = stemloop.consensus([TRNA, "GCCCGGAUAGCUCAGUCGGUAGAGCAGGGGAUUGAAAAUCCCCGUGUCCUUGGUUCGAUUCCGAGUCCGGGCACCA"])
    assert [rna.supported_by for rna in found.members] == ["RF00005 tRNA"] * 2
    assert found.members[0].structure == CLOVERLEAF
    assert mean_f1(found.members, CLOVERLEAF) > 0.98


def test_a_wrong_alignment_is_mended_unless_it_is_to_be_kept():
    shifted = [member + "---" if k % 2 else "---" + member for k, member in enumerate(family(SHAPE, 8))]
    assert mean_f1(stemloop.consensus(shifted).members, SHAPE) > 0.9
    assert stemloop.consensus(shifted, keep_alignment=True).columns.rows == shifted


@pytest.mark.parametrize("target", ["((((((....))))))..........", "..........((((((....))))))"])
def test_one_members_probing_data_informs_the_others(target):
    switches = [f"GGCGCG{first}CGCGCC{second}GGCGCG" for first, second in itertools.product(("AAAA", "AUAA"), repeat=2)]
    found = stemloop.consensus(switches, reactivities={"sequence_1": [1.5 * (mark == ".") for mark in target]})
    assert {rna.structure for rna in found.members} == {target}


def test_constraints_hold():
    constraint = "x" * 8 + "." * 10 + "[" + "." * 21 + "]" + "." * 17
    first = stemloop.consensus(family(SHAPE, 6), constraints={"sequence_1": constraint}).members[0]
    assert first.structure[:8] == "." * 8
    assert (18, 40) in pair_set(parse_structure(first.structure))


def test_what_cannot_be_done_is_refused(monkeypatch):
    monkeypatch.setattr(sets, "MOST_MEMBERS", 3)
    for sequences, options, cause in (
        ([], {}, "at least one"),
        (["A" * 5001], {}, "the limit for a member is 5,000"),
        ([TRNA] * 4, {}, "has 4 members"),
        ([TRNA, TRNA[1:]], {"keep_alignment": True}, "differ in length"),
        ([TRNA], {"keep_alignment": True, "search": ["genome.fa"]}, "leave out `keep_alignment`"),
    ):
        with pytest.raises(stemloop.InputError, match=cause):
            stemloop.consensus(sequences, **options)


def test_a_set_is_a_file_an_alignment_or_a_tables_family(write):
    stockholm = "# STOCKHOLM 1.0\n{}a GG-AC\nb GGUAC\n#=GC SS_cons (...)\n//\n"
    paths = [
        write("one.fa", fasta(["GGAC", "GGUC"])),
        write("two.sto", stockholm.format("#=GF ID named\n") + 2 * stockholm.format("")),
        write("three.csv", "id;family;sequence\r\nx;f;GGAC\r\ny;g;GGUC\r\nz;f;GGCC\r\n"),
        write("four.aln", "CLUSTAL W\n\nc  GG-AC\nd  GGUAC\n"),
    ]
    found = {name: len(records) for name, records in sets.read_sets(paths)}
    assert found == {"one": 2, "named": 2, "two": 2, "two_2": 2, "f": 2, "g": 1, "four": 2}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("consensus")
    (folder / "shape.fa").write_text(fasta(family(SHAPE, 16)).replace("m0", ODD_ID) + fasta([random_rna(60, 1)], "odd"))
    (folder / "knot.fa").write_text(fasta(family(KNOT, 16), "#k"))
    (folder / "two.fa").write_text(fasta(family(SHAPE, 2, 5, 0.1), "t"))
    main(
        ["consensus", *(str(folder / f"{name}.fa") for name in ("shape", "knot", "two")), "--out", str(folder / "out")]
    )
    return folder


def test_the_workflow_and_the_python_call_equal_the_command(results, tmp_path):
    run_workflow(
        tmp_path, {"consensus": {"inputs": [str(results / f"{name}.fa") for name in ("shape", "knot", "two")]}}
    )
    for name in ("structures.tsv", "sets.tsv", "consensus_pairs.tsv", "alignments/knot.sto"):
        assert (tmp_path / "results/consensus" / name).read_text() == (results / "out" / name).read_text()
    written = [row for row in rows(results / "out/structures.tsv") if row["family"] == "shape"]
    called = stemloop.consensus(stemloop.read(results / "shape.fa"))
    assert [row["structure"] for row in written] == [rna.structure for rna in called.members]
    assert (written[0]["id"], [row["id"] for row in written if row["left_out"]]) == (f"'{ODD_ID}", ["odd0"])


def test_other_programs_and_scan_take_the_alignments(results, tmp_path):
    alignments = results / "out/alignments"
    assert len(AlignIO.read(alignments / "knot.sto", "stockholm")) == 16
    assert f1(stemloop.read(alignments / "knot.sto")[0].structure, parse_structure(KNOT)) > 0.9
    genome = random_rna(500, 7) + family(SHAPE, 17)[16] + random_rna(500, 8)
    assert [(hit.name, round(hit.start, -1)) for hit in stemloop.scan(genome, families=[alignments]).hits] == [
        ("shape", 500)
    ]
    if not shutil.which("cmbuild"):
        pytest.skip("Infernal is not installed")
    for path in alignments.iterdir():
        subprocess.run(["cmbuild", tmp_path / f"{path.stem}.cm", path], check=True, capture_output=True)


def test_one_rna_and_a_genome_are_enough(write):
    query, *planted = family(SHAPE + SHAPE, 9, change=0.15)
    parts = [random_rna(900, k + 1) + (reverse_complement_rna(own) if k % 2 else own) for k, own in enumerate(planted)]
    found = stemloop.consensus(query, search=[write("genome.fa", f">chr test\n{''.join(parts)}{random_rna(99, 99)}\n")])
    assert sorted(rna.sequence for rna in found.members[1:]) == sorted(planted)
    assert {"chr/901-1016", "chr/2032-1917"} <= found.alignment.keys()
    assert mean_f1(found.members, SHAPE + SHAPE) > 0.9


def test_the_report_draws_each_set(results, open_report):
    page = open_report(results / "out/report.html")
    assert "35 RNAs in 3 sets" in page.inner_text("header")
    assert "covary, which is evidence" in page.inner_text("#verdict")
    assert ODD_ID in page.inner_text("#alignment")
    assert "odd0" in page.inner_text("#leftOut")
    page.wait_for_selector("#drawing path[stroke='#4fc08d']")
    page.select_option("#colour", "conservation")
    assert page.locator("#drawing path[stroke='#4fc08d']").count() == 0
    page.locator("#sets tbody tr").nth(2).click()
    assert "None of their" in page.inner_text("#verdict")
    assert not page.is_visible("#leftOut")
