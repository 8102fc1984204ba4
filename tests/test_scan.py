"""`scan`: pieces, strands, shuffles and statistics, then the three interfaces and the report."""

import gzip
import itertools
import shutil
from collections import Counter
from urllib.parse import unquote

import numpy as np
import pytest
from Bio import SeqIO
from Bio.Seq import reverse_complement_rna
from biotite.sequence.io.gff import GFFFile
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import stemloop
from helpers import random_rna, rows, run_workflow
from stemloop.cli import main
from stemloop.families import genomes
from stemloop.families.genomes import PIECE, cut
from stemloop.families.models import NO_MODELS
from stemloop.families.shuffles import dinucleotide_shuffle
from stemloop.formats import chromosomes
from stemloop.formats.alphabet import encode
from stemloop.jobs.scan import hits, report
from stemloop.jobs.scan.files import HitFiles
from stemloop.jobs.scan.results import FamilyHit, ScannedSequence
from stemloop.jobs.scan.tables import write_hits
from stemloop.predictors.loop.stretches import Window, merge, significance, windows_of, z_scores

ARMS = "GCAUCGGACUGAC", "CUGGAUCGCAGUC"
MEMBER = "GAUA" + "".join(arm + "GAAA" + reverse_complement_rna(arm) + "AUCA" for arm in ARMS) + "CUAG"
PAIRS = "...." + ("(" * 13 + "...." + ")" * 13 + "....") * 2 + "...."
DESCRIPTION = "two hairpins; 100% made up, <b>a=b</b>"
ODD_ID = "=chr;1%<img/src=x>é"
HAIRPIN = (ARM := random_rna(35, 9)) + "GAAA" + reverse_complement_rna(ARM)


def fasta(records):
    return "".join(f">{header}\n{sequence}\n" for header, sequence in records)


def dinucleotides(letters):
    return Counter(itertools.pairwise(letters))


@pytest.fixture(scope="module")
def family(tmp_path_factory):
    """A Stockholm file of members that differ in their loops."""
    members = [MEMBER.replace("GAAA", loop, 1) for loop in ("GAAA", "GCAA", "GAGA", "GUGA")]
    lines = [f"m{k} {member}" for k, member in enumerate(members)]
    head = ["# STOCKHOLM 1.0", "#=GF AC XF00001", "#=GF ID twins", f"#=GF DE {DESCRIPTION}"]
    path = tmp_path_factory.mktemp("family") / "twins.sto"
    path.write_text("\n".join([*head, *lines, f"#=GC SS_cons {PAIRS}", "//", ""]))
    return path


@pytest.fixture(scope="module")
def scanned(tmp_path_factory, family):
    """A folder with a genome and the command's results. One member lies across a piece's edge, on the minus strand."""
    long = "N" * (PIECE - 230) + random_rna(200, 1) + reverse_complement_rna(MEMBER) + random_rna(200, 2) + "N" * 13_000
    records = [
        (f"{ODD_ID} the first", long.replace("U", "T").lower()),
        ("plasmid one", random_rna(100, 3) + MEMBER + random_rna(100, 4)),
        ("plasmid two", random_rna(150, 5) + HAIRPIN + random_rna(150, 6)),
        ("plasmid_2", "ACGU"),
    ]
    folder = tmp_path_factory.mktemp("scanned")
    (folder / "genome.fa").write_text(fasta(records), encoding="utf-8")
    options = ["--families", family, "--structured", "--shuffles", 20, "--evalue", 1e-4, "--threads", 2]
    assert main([*map(str, ["scan", folder / "genome.fa", "--out", folder / "out", *options])]) == 0
    return folder


@given(st.text("ACGUN", max_size=60), st.integers(0, 99))
def test_a_shuffle_keeps_its_ends_and_dinucleotides(sequence, seed):
    bases = encode(sequence)
    shuffled = dinucleotide_shuffle(bases, np.random.default_rng(seed)).tolist()
    assert dinucleotides(shuffled) == dinucleotides(bases.tolist())
    assert shuffled[:1] + shuffled[-1:] == [*bases[:1], *bases[-1:]]


@pytest.mark.parametrize("sequence", ["AACAGACGCA", "ACCGAGCAAG"])
def test_every_possible_shuffle_is_equally_likely(sequence):
    bases, rng = encode(sequence), np.random.default_rng(0)
    candidates = ((bases[0], *middle, bases[-1]) for middle in itertools.product(range(3), repeat=8))
    possible = {each for each in candidates if dinucleotides(each) == dinucleotides(bases)}
    drawn = Counter(tuple(dinucleotide_shuffle(bases, rng)) for _ in range(10_000))
    assert drawn.keys() == possible
    assert stats.chisquare([*drawn.values()]).pvalue > 0.01


@given(st.lists(st.integers(1, 300), min_size=1, max_size=6), st.integers(30, 40), st.integers(1, 30))
def test_pieces_and_windows_cover_a_sequence_once_however_it_arrives(sizes, length, step):
    parts = [random_rna(size, k) for k, size in enumerate(sizes)]
    whole = "".join(parts)
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"PIECE": 70, "_BEFORE": 10, "_AFTER": 45}.items():
            patch.setattr(genomes, name, value)
        pieces = list(cut(0, parts))
        assert pieces == list(cut(0, [whole]))
    assert [base for piece in pieces for base in piece.owned] == [*range(len(whole))]
    assert all(each.letters == whole[max(each.owned.start - 10, 0) : each.owned.stop + 45] for each in pieces)
    starts = sorted({*range(0, len(whole) - length, step), max(len(whole) - length, 0)}) if len(whole) >= 30 else []
    windows = [window for piece in pieces for window in windows_of(piece, "+", length, step)]
    assert [(each.start, each.letters) for each in windows] == [(k, whole[k : k + length]) for k in starts]


def test_chromosomes_are_read_in_parts(write, monkeypatch):
    monkeypatch.setattr(chromosomes, "_PART", 100)
    wrapped = "\r\n".join(random_rna(60, k, "ACGTacgtNn") for k in range(9))
    text = fasta([("short", "ACGT"), ("chr1 wrapped", wrapped), ("chr2", random_rna(450, 0, "ACGT"))])
    packed = write("genome.fa.gz", gzip.compress(text.encode()))
    read = [(header, [*parts]) for header, parts in chromosomes.stream_sequences([packed])]
    expected = [(each.description, each.seq.upper().transcribe()) for each in SeqIO.parse(write("g.fa", text), "fasta")]
    assert [(header, "".join(parts)) for header, parts in read] == expected
    assert max(len(part) for _, parts in read for part in parts) == 100
    for ending, cause in [("ACGE", "'chr2', counting from base 451: 'E' at position 4"), (">e", "'e': it has no seq")]:
        with pytest.raises(stemloop.InputError, match=f"bad.fa: record {cause}"):
            [[*parts] for _, parts in chromosomes.stream_sequences([write("bad.fa", text + ending)])]


def test_z_scores_leave_each_shuffle_out_of_its_own_mean():
    values = np.random.default_rng(0).gamma(4, size=30)
    z, null = z_scores(12.0, values)
    assert z == round(-100 * stats.zmap(12.0, values, ddof=1).item())
    assert null.tolist() == [
        round(-100 * stats.zmap(values[k], np.delete(values, k), ddof=1).item()) for k in range(30)
    ]


@given(*[st.lists(st.integers(-9, 9), min_size=1, max_size=40)] * 2)
def test_p_and_q_from_counts_equal_those_from_lists(observed, null):
    tests = significance(Counter(observed), Counter(null))
    p = [(1 + sum(other <= z for other in null)) / (1 + len(null)) for z in observed]
    assert np.allclose([tests[z] for z in observed], np.transpose([p, stats.false_discovery_control(p)]))


@given(st.sets(st.tuples(st.integers(0, 1), st.integers(0, 40), st.sampled_from("+-"))))
def test_stretches_cover_just_the_bases_of_their_windows(places):
    whole = random_rna(50, 0)
    stretches = merge(Window(source, k, whole[k : k + 7], strand, -k) for source, k, strand in places)
    covered = [(each.source, k, each.strand) for each, _ in stretches for k in range(each.start, each.stop)]
    assert sorted(covered) == sorted({(source, k + d, strand) for source, k, strand in places for d in range(7)})
    assert all(each.letters == whole[each.start : each.stop] and each.z == 7 - each.stop for each, _ in stretches)
    assert sum(count for _, count in stretches) == len(places)


def test_random_sequence_gets_even_p_values_and_no_stretch(family):
    sequence = random_rna(8000, 0, "AAUUGC") + random_rna(8000, 1, "AUGGCC")
    found = stemloop.scan(sequence, families=family, strand="given", structured=True, window=40, step=40, shuffles=20)
    assert len(found.windows) == 400
    assert stats.kstest([window.p for window in found.windows], "uniform").pvalue > 0.01
    assert found.stretches == []


def test_a_family_across_an_edge_on_the_minus_strand_is_found_once(scanned):
    found = rows(scanned / "out/hits.tsv")
    assert " ".join(found[0]) == (
        "id start end strand accession name description evalue sequence structure score coverage also_matches"
    )
    places = [(row["id"], int(row["start"]), int(row["end"]), row["strand"]) for row in found]
    assert places == [
        (f"'{ODD_ID}", PIECE - 29, PIECE - 30 + len(MEMBER), "-"),
        ("plasmid", 101, 100 + len(MEMBER), "+"),
    ]
    assert {(row["accession"], row["name"], row["description"], row["sequence"]) for row in found} == {
        ("XF00001", "twins", DESCRIPTION, MEMBER)
    }
    assert sum(a == b for a, b in zip(found[0]["structure"], PAIRS, strict=True)) >= len(PAIRS) - 6
    named = [(row["id"], row["header"]) for row in rows(scanned / "out/sequences.tsv")[1:]]
    assert named == [("plasmid", "plasmid one"), ("plasmid_3", "plasmid two"), ("plasmid_2", "plasmid_2")]


def test_gff3_leads_another_parser_to_the_same_bases(scanned):
    with (scanned / "genome.fa").open(encoding="utf-8") as handle:
        sequences = [record.seq.upper().transcribe() for record in SeqIO.parse(handle, "fasta")]
    genome = dict(zip([ODD_ID, "plasmid", "plasmid_3"], sequences, strict=False))
    for name in ("stretches", "hits"):
        features = GFFFile.read(scanned / f"out/{name}.gff3")
        for feature, row in zip(features, rows(scanned / f"out/{name}.tsv"), strict=True):
            seqid, _, _, start, end, _, strand, _, attributes = feature
            bases = genome[seqid][start - 1 : end]
            assert row["sequence"] == (bases if strand.name == "FORWARD" else bases.reverse_complement_rna())
    assert (attributes["Name"], attributes["Note"]) == ("twins", DESCRIPTION)
    region = (scanned / "out/hits.gff3").read_text().splitlines()[1].split(" ")
    assert region[1] == "%3Dchr%3B1%25%3Cimg%2Fsrc%3Dx%3E%C3%A9"
    assert (unquote(region[1]), int(region[3])) == (ODD_ID, len(sequences[0]))


def test_a_planted_hairpin_is_a_stretch_on_both_strands(scanned):
    plus, minus = sorted(
        (row for row in rows(scanned / "out/stretches.tsv") if row["id"] == "plasmid_3"), key=lambda row: row["strand"]
    )
    for row, hairpin in ((plus, HAIRPIN), (minus, reverse_complement_rna(HAIRPIN))):
        start = row["sequence"].index(hairpin)
        assert row["structure"][start : start + 33] == "(" * 33
        assert float(row["z"]) < -5


def test_the_workflow_in_shards_and_the_python_call_equal_the_command(scanned, family, tmp_path):
    options = {"families": str(family), "structured": True, "shuffles": 20, "evalue": 1e-4}
    run_workflow(
        tmp_path, {"scan": {"inputs": str(scanned / "genome.fa"), "shard_bases": 50_000, **options}}, "-c", "1"
    )
    assert len(list((tmp_path / "results/work/scan/matches").iterdir())) == 2
    tables = [*(scanned / "out").glob("*.tsv"), *(scanned / "out").glob("*.gff3")]
    assert len(tables) == 6
    for table in tables:
        assert (tmp_path / "results/scan" / table.name).read_bytes() == table.read_bytes()
    found = stemloop.scan(stemloop.read(scanned / "genome.fa"), **options)
    for name in ("hits", "windows", "stretches"):
        written = [[*row.values()][1:12] for row in rows(scanned / f"out/{name}.tsv")]
        assert [[*map(str, row[1:12])] for row in getattr(found, name)] == written


def test_the_given_strand_alone_is_half_the_search(family):
    sequence = MEMBER + random_rna(300, 0) + reverse_complement_rna(MEMBER)
    both, one = (stemloop.scan(sequence, families=family, strand=each, evalue=1e-4).hits for each in ("both", "given"))
    assert [{hit.strand for hit in found} for found in (both, one)] == [{"+", "-"}, {"+"}]
    assert both[0].evalue / one[0].evalue == pytest.approx(2, rel=0.02)


def test_a_gathering_threshold_keeps_out_weak_hits_but_not_those_that_an_end_cuts(family, write):
    sequences = {"whole": MEMBER, "inner": MEMBER[:45], "cut": MEMBER[:45]}
    sequences = {
        name: random_rna(200, 1) + own + random_rna(200, 2) * (name != "cut") for name, own in sequences.items()
    }

    def found(**options):
        return {hit.id: hit.score for hit in stemloop.scan(sequences, **options).hits if hit.name == "twins"}

    scores = found(families=[family])
    strict = write("strict.sto", family.read_text().replace("#=GF ID", f"#=GF GA {scores['whole']}\n#=GF ID"))
    assert found(families=[strict]).keys() == {"whole", "cut"}
    assert found(families=[strict], gathering=False) == scores
    assert len(scores) == 3


def test_alu_repeats_are_no_families(data):
    (chromosome,) = stemloop.read(data / "rnaseq/airway/genome.fa.gz")
    rich_in_alus = chromosome.sequence[-30_000:]
    assert len(stemloop.scan(rich_in_alus, gathering=False).hits) > 10
    assert stemloop.scan(rich_in_alus).hits == []


def test_what_cannot_be_done_is_refused(write, tmp_path, capsys, monkeypatch):
    genome, out = write("g.fa", fasta([("g", "ACGU" * 5000)])), tmp_path / "out"
    slow = "--structured --step 1 --shuffles 10000 --threads 1"
    monkeypatch.setattr(hits, "load_family_models", lambda model: NO_MODELS)
    for options, cause in [
        (slow, "has over 14,000 bases, the limit for one job"),
        ("--structured --step 200", "would skip bases"),
        ("--model absent", "absent: no such file"),
        ("", "holds no families to search for"),
    ]:
        assert main(["scan", str(genome), "--out", str(out), *options.split()]) == 1
        assert cause in capsys.readouterr().err
        assert not (out / "hits.tsv").exists()
    with pytest.raises(stemloop.InputError, match="did you mean 'evalue'"):
        stemloop.scan("ACGU", e_value=1)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_report_maps_and_draws_what_is_chosen(scanned, open_report):
    page = open_report(scanned / "out/report.html", width=380)
    assert page.inner_text("header p").startswith("Found 2 hits of 1 family and")
    page.fill("#hits input", "chr;1")
    page.click("#hits tbody tr")
    assert page.inner_text("#header") == f"{ODD_ID} the first"
    assert page.inner_text("#about").startswith(f"{DESCRIPTION}. {ODD_ID}, 99,971")
    assert page.locator("#drawing .sequence span").count() == len(MEMBER)
    assert fits(page)
    page.click("#sequences tbody tr:has-text('plasmid_3')")
    assert page.inner_text("#name") == "Structured stretch"
    assert "z-score" in page.text_content("#map")
    page.go_back()
    page.wait_for_function("name => document.getElementById('about').textContent.includes(name)", arg=DESCRIPTION)


def test_no_hit_is_a_result(write, family, tmp_path, capsys, open_report):
    genome, out = write("g.fa", fasta([("gap", "N" * 500), ("a", "A")])), tmp_path / "out"
    assert main(["scan", str(genome), "--out", str(out), "--families", str(family), "--structured"]) == 0
    assert "Found no known family and 0 structured stretches in 2 sequences" in capsys.readouterr().out
    assert rows(out / "hits.tsv") == rows(out / "windows.tsv") == [*GFFFile.read(out / "hits.gff3")] == []
    page = open_report(out / "report.html")
    assert page.inner_text("header p").startswith("Found no known family")
    assert not page.is_visible("#chosen")


def test_a_crowded_report_shows_the_best_and_says_so(scanned, tmp_path, open_report):
    sequences = [ScannedSequence(f"s{k}", 10**6, f"s{k}") for k in range(8000)]
    many = [
        FamilyHit(
            f"s{k % 6000 * (k % 2)}",
            k + 1,
            k + 9,
            "+",
            "",
            f"f{k}",
            "",
            1 / (k + 1),
            "GGGAAACCC",
            "(((...)))",
            9,
            1,
            (),
        )
        for k in range(report.MAX_ROWS + 500)
    ]
    write_hits(files := HitFiles.within(tmp_path), many, sequences)
    record = shutil.copy(scanned / "out/stemloop-run.json", tmp_path / "run.json")
    report.write_report(tmp_path / "report.html", record, files.sequences, files.hits, None, None)
    page = open_report(tmp_path / "report.html", width=380)
    assert "the best 10,000 of the 10,500 hits" in page.inner_text("main")
    assert page.inner_text("#name") == "f10499"
    assert fits(page)
