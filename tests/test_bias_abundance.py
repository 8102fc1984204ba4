"""The model of fragments and the abundances that it corrects, against simulations, brute force and salmon itself."""

import gzip
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import RNA
from scipy import sparse

from helpers import rows
from stemloop.bias.abundance import Assignment
from stemloop.bias.curves import Curves
from stemloop.bias.fragment_model import FragmentModel
from stemloop.bias.kmers import NO_READS, Reads
from stemloop.bias.placement import place_fragments
from stemloop.bias.priming import OFFSETS, start_weights
from stemloop.bias.project import confounding, outliers
from stemloop.bias.quantification import quantify
from stemloop.bias.random_genome import random_genome
from stemloop.bias.reference import load_models, prepare_reference
from stemloop.bias.salmon import read_salmon
from stemloop.bias.sample_verdicts import judge_genes, shared_genes
from stemloop.bias.simulation import Protocol, Rna, SimulatedLibrary
from stemloop.bias.transcriptome import Transcriptome, folding_energies
from stemloop.cli import main
from stemloop.jobs.bias import mapping
from stemloop.jobs.bias.umis import remove_copies
from stemloop.paths import TURNER_MODEL
from stemloop.predictors.loading import load_model

_, MODELS, SEQUENCES = random_genome(30, 1, np.random.default_rng(0))
RNAS = [*map(Rna, SEQUENCES)]


@pytest.fixture(scope="module")
def reference():
    turner = load_model(TURNER_MODEL)
    return Transcriptome.of(SEQUENCES, [folding_energies(rna.bases, turner) for rna in RNAS])


def quantified(reference, clipped=0, **protocol):
    """The error of each gene's abundance before and after, the verdicts, and the model. Genes are equally abundant."""
    library, rng = SimulatedLibrary(RNAS, Protocol(**{"coverage": 150} | protocol)), np.random.default_rng(1)
    fragments = library.draw(np.ones(len(RNAS)), rng)
    (batch,) = library.reads(fragments, rng)
    reads = [Reads.of_rows(mate[:, clipped:]) for mate in batch]
    counts = np.bincount(fragments[0]) * 1.0
    plain = Assignment(counts, reference.lengths - 199.0, sparse.eye_array(len(RNAS), format="csr"), counts)
    placed = place_fragments([(*reads, NO_READS)[:2]], MODELS, reference, plain, k=50, assumed_length=200, seed=0)
    model, corrected, effects = quantify(placed, reference, plain, 0)
    errors = [np.log(own.tpm).std() for own in (plain, corrected)]
    return *errors, judge_genes(effects, 0.05).set_index("factor"), model


def test_a_fragments_causes_are_those_of_its_sequence(reference):
    rng = np.random.default_rng(0)
    owners, starts = rng.integers(len(RNAS), size=25), rng.integers(900, size=25)
    places = reference.starts[owners] + starts
    gc, structure, _, position, distance = reference.causes(owners, places, places + 120)
    texts = [SEQUENCES[owner][start : start + 120] for owner, start in zip(owners, starts, strict=True)]
    assert gc == pytest.approx([(text.count("G") + text.count("C")) / 120 for text in texts])
    by_vienna = [-np.mean([RNA.fold(text[p : p + 50])[1] for p in range(0, 71, 2)]) for text in texts]
    assert np.corrcoef(structure, by_vienna)[0, 1] > 0.97
    assert position == pytest.approx(starts / (reference.lengths[owners] - 120), abs=0.002)
    assert distance**2 == pytest.approx(reference.lengths[owners] - starts - 60)


def test_priming_weights_are_the_sum_over_neighbouring_bases():
    preferences, bases = np.random.default_rng(0).normal(0, 0.1, (2, len(OFFSETS) - 1, 16)), RNAS[0].bases[:90]
    for own, strand, weights in zip(
        preferences, (bases, 3 - bases[::-1]), start_weights(bases, preferences), strict=True
    ):
        for p in (15, 40, 74):
            pairs = [4 * strand[p + offset] + strand[p + offset + 1] for offset in OFFSETS[:-1]]
            assert np.log(weights[p]) == pytest.approx(own[range(len(own)), pairs].sum(), abs=1e-5)


def test_a_transcripts_bias_is_the_mean_over_all_its_fragments(reference):
    preferences = np.random.default_rng(0).normal(0, 0.08, (2, len(OFFSETS) - 1, 16))
    curves = Curves(np.array([[0, 1], [0, 30], [0, 30], [0, 1], [0, 50.0]]), np.outer([8, -3, 1, 1, -1], [0, 1.0]))
    model, exact = FragmentModel(np.array([160, 200, 240]), preferences, curves), []
    for number, rna in enumerate(RNAS):
        five, three = start_weights(rna.bases, preferences)
        starts, sizes = np.array([(p, size) for size in model.lengths for p in range(len(five) - size + 1)]).T
        places = reference.starts[number] + starts
        smooth = np.exp(curves(reference.causes(np.full(len(starts), number), places, places + sizes)))
        exact.append(np.mean(smooth * five[starts] * three[len(five) - starts - sizes]))
    assert model.bias(reference, np.arange(len(RNAS))) == pytest.approx(exact / np.median(exact), rel=0.03)


@pytest.mark.parametrize("paired", [True, False])
def test_mixed_bias_is_sized_and_corrected(reference, paired):
    folds = {"gc": 3, "hexamer": 4, "structure": 2}
    before, after, verdicts, _ = quantified(reference, paired=paired, three_prime=0.5, **folds)
    assert after < before / 5
    assert set(verdicts["verdict"]) == {"biased"}
    assert verdicts["fold"][[*folds, "position"]].tolist() == pytest.approx([3, 4, 2, 0.5], rel=0.15)


@pytest.mark.parametrize(
    ("protocol", "found"),
    [
        ({}, set()),
        ({"duplicates": 0.6, "paired": False}, set()),
        ({"hexamer": 4, "coverage": 300}, {"hexamer"}),
        ({"hexamer": 4, "paired": False}, {"hexamer"}),
        ({"structure": 3}, {"structure", "any"}),
        ({"gc": 3, "form": "irregular"}, {"gc", "any"}),
    ],
)
def test_only_the_causes_that_are_there_are_called(reference, protocol, found):
    before, after, verdicts, _ = quantified(reference, **protocol)
    assert found <= set(verdicts.index[verdicts["verdict"] == "biased"]) <= (found | {"any"} if found else found)
    assert after < before + 0.01


def test_priming_is_found_before_reads_that_were_clipped(reference):
    *_, verdicts, model = quantified(reference, clipped=12, hexamer=4)
    assert verdicts["fold"]["hexamer"] == pytest.approx(4, rel=0.15)
    assert -11 <= model.curve_table().query("cause == 'hexamer'").set_index("value")["fold"].idxmax() <= -6


def test_a_verdict_that_one_gene_decides_is_inconclusive():
    effects = np.array([0.9, -0.5, 0.3, 0.1, 0.5, 0.4, 0.0, 0.6, 0.2, 0.4])
    table = pd.DataFrame({"gene": range(10), "term": "gc", "effect": effects + 0.12, "weight": 1.0})
    verdict = judge_genes(table, 0.05).set_index("factor").loc["gc"]
    assert (verdict["q"] < 0.05, verdict["verdict"]) == (True, "inconclusive")


def test_samples_are_judged_on_the_same_genes_unless_one_is_thin():
    def genes(*ranges):
        pairs = [(sample, gene) for sample, own in enumerate(ranges) for gene in own]
        return set(shared_genes(pd.DataFrame(pairs, columns=["sample", "gene"])))

    assert genes(range(300), range(50, 400), range(20, 350)) == set(range(50, 300))
    assert len(genes(range(300), range(300), range(5))) == 100


def test_outliers_and_confounding_are_flagged():
    corrections = pd.DataFrame(np.random.default_rng(0).normal(0, [0.03, 0.03, 0.03, 0.5], (200, 4)), columns=[*"abcd"])
    assert outliers(corrections)["outlier"].tolist() == [False, False, False, True]
    folds = np.array([1.0, 1.05, 2.0, 2.1])
    verdicts = pd.DataFrame(
        {"sample": [*"abcd"], "factor": "gc", "fold": folds, "low": folds / 1.05, "high": folds * 1.05}
    )
    design = pd.DataFrame({"sample": [*"abcd"], "condition": [*"xxyy"], "batch": [*"1212"]})
    assert [(row["design"], row["confounded"]) for row in confounding(verdicts, design, 0.05)] == [
        ("condition", True),
        ("batch", False),
    ]


@pytest.mark.skipif(not shutil.which("salmon"), reason="needs salmon")
def test_without_bias_our_em_gives_salmons_isoforms(tmp_path):
    out, lane = tmp_path / "reads", tmp_path / "lane"
    assert main(["simulate", "--out", str(out), "--genes", "12", "--isoforms", "4", "--abundance-spread", "2"]) == 0
    lane.mkdir()
    for mate in (1, 2):
        (out / f"reads_R{mate}.fastq.gz").rename(lane / f"R{mate}.fastq.gz")
    prepare_reference(tmp_path / "ref", out / "genome.fa", out / "genes.gtf")
    mapping.build_salmon_index(tmp_path / "ref", tmp_path / "index", 50, [], 1)
    mapping.salmon([lane], tmp_path / "index", tmp_path / "mapped", tmp_path / "qc", "x", 200, ["--libType", "ISR"], 1)
    theirs = read_salmon(tmp_path / "mapped", load_models(tmp_path / "ref"))
    ours = replace(theirs, reads=np.ones(len(theirs.reads))).reassigned(np.ones(len(theirs.reads)), 5000)
    assert ours.reads == pytest.approx(theirs.reads, rel=0.1, abs=20)  # salmon's own runs differ
    truth = [int(row["fragments"]) for row in rows(out / "truth.tsv")]
    assert len(truth) > 20 and np.corrcoef(ours.reads, truth)[0, 1] > 0.97


@pytest.mark.parametrize("patterns", [["NNNNX"], ["name"]])
def test_umis_remove_copies_across_lanes(write, tmp_path, patterns):
    def fastq(*reads):
        starts = [
            (f"r{k}:{umi}", "") if patterns == ["name"] else (f"r{k}", umi + "T") for k, (umi, _) in enumerate(reads)
        ]
        texts = [(name, start + SEQUENCES[0][p : p + 40]) for (name, start), (_, p) in zip(starts, reads, strict=True)]
        return "".join(f"@{name} 1:N\n{text}\n+\n{'I' * len(text)}\n" for name, text in texts)

    write("1/R1.fastq", fastq(("ACGT", 0), ("ACGT", 0), ("ACGA", 0), ("ACGT", 7)))
    write("2/R1.fastq", fastq(("ACGA", 0), ("GGGG", 9), ("ACGT", 7)))
    remove_copies(tmp_path / "1", tmp_path / "u1", tmp_path / "1.npy", patterns)
    remove_copies(tmp_path / "2", tmp_path / "u2", tmp_path / "2.npy", patterns, [tmp_path / "1.npy"])
    kept = [
        gzip.decompress((tmp_path / lane / "R1.fastq.gz").read_bytes()).decode().split("\n")[1::4]
        for lane in ("u1", "u2")
    ]
    assert kept == [[SEQUENCES[0][p : p + 40] for p in own] for own in ((0, 0, 7), (9,))]
