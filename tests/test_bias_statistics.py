"""The analyses, on reads whose bias is known."""

import numpy as np
import pandas as pd
import pytest
import RNA
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import PoissonRegressor
from sklearn.metrics import adjusted_rand_score, d2_tweedie_score

from helpers import random_rna, rows, simulate_reads
from stemloop.bias.clustering import cluster_kmers
from stemloop.bias.correction import correct_coverage, write_bedgraph
from stemloop.bias.coverage import choose_members, sample_coverage, transcript_target
from stemloop.bias.estimates import fit_slope, in_decile_gaps
from stemloop.bias.features import centred_means, window_mfe
from stemloop.bias.fragment_model import FragmentModel
from stemloop.bias.kmers import NO_READS, Reads
from stemloop.bias.library import describe_library, length_quantiles, tally_reads
from stemloop.bias.panel import choose_panel
from stemloop.bias.paper import fit_gaussians, regress_cluster_totals
from stemloop.bias.random_genome import random_sequence
from stemloop.bias.regions import find_regions
from stemloop.bias.start_model import LINEAR, cross_validate
from stemloop.bias.verdicts import judge_targets
from stemloop.cli import main
from stemloop.formats.alphabet import encode
from stemloop.formats.annotation import Transcript, transcript_from_header
from stemloop.jobs.bias.learning import _as_gene

GENES = [random_sequence(1500, np.random.default_rng(seed)) for seed in range(6)]


def analyse(sequences, fragments, headers=None):
    models = [transcript_from_header(h, len(s)) for h, s in zip(headers or "abcdef", sequences, strict=False)]
    panel = choose_panel(models, sequences, np.ones(len(models)), names=[], target_count=9, model_genes=0, k=50)
    reads = [Reads.of(column) for column in zip(*fragments, strict=True)]
    library = describe_library(panel, tally_reads(panel, [(*reads, NO_READS)[:2]], overlap_once=True), "auto", 200)
    targets = [transcript_target(panel, *choice) for choice in choose_members(panel, library.abundance)]
    coverages = sample_coverage(panel, library, targets, True)
    tests, verdicts = judge_targets(coverages, FragmentModel(length_quantiles(library.fragment_lengths)), 100, 0.05)
    regions = find_regions(coverages, 0 if library.is_paired else 300, 0.05)
    return library, coverages, {"tests": tests, "verdicts": verdicts, "regions": regions}


def simulated(sequences=GENES, seed=0, **protocol):
    return simulate_reads(sequences, np.random.default_rng(seed), **protocol)


@given(st.integers(0, 1000), st.sampled_from([12, 31, 50]))
def test_window_mfe_is_rnafolds(seed, k):
    sequence = random_rna(k + 230 * (seed % 9 == 0) + seed % 7, seed, "ACGU" * 9 + "N")
    expected = [RNA.fold(sequence[p : p + k])[1] for p in range(len(sequence) - k + 1)]
    assert window_mfe(encode(sequence), k) == pytest.approx(expected, abs=1e-4)


def test_the_slope_is_that_of_a_poisson_regression():
    rng = np.random.default_rng(0)
    cause, other, expected = rng.normal(size=500), rng.normal(size=500), rng.uniform(1, 3, 500)
    counts = rng.poisson(expected * np.exp(0.3 * cause + 0.2 * other))
    design = np.column_stack([in_decile_gaps(cause), other])
    reference = PoissonRegressor(alpha=0, tol=1e-10).fit(design, counts / expected, sample_weight=expected)
    assert fit_slope(counts, expected, cause, [other]).log_fold == pytest.approx(reference.coef_[0], abs=1e-4)


@pytest.mark.parametrize("noise_span", [1, 100])
def test_the_test_keeps_its_level_when_noise_is_dependent(noise_span):
    rng, rejected = np.random.default_rng(0), []
    for _ in range(600):
        cause = centred_means(rng.normal(size=1400), 200)[100:-100]
        noise = centred_means(rng.normal(size=1400), noise_span)[100:-100] * noise_span**0.5
        counts = rng.poisson(2 * np.exp(0.5 * noise))
        rejected.append(fit_slope(counts, np.ones(1200), cause, [np.arange(1200.0)]).estimate().p < 0.05)
    assert 0.02 < np.mean(rejected) <= 0.08


@pytest.mark.parametrize(
    ("protocol", "factor", "fold"),
    [
        ({"gc": 2}, "gc", 2),
        ({"gc": 0.5, "strandedness": "unstranded"}, "gc", 0.5),
        ({"hexamer": 4, "paired": False}, "hexamer", 4),
        ({"three_prime": 3, "strandedness": "forward"}, "position", 3),
        ({"structure": 0.4}, "structure", 0.4),
    ],
)
def test_known_bias_is_found_and_sized(protocol, factor, fold):
    library, _, tables = analyse(GENES, simulated(**protocol))
    verdict = tables["verdicts"].set_index("factor").loc[factor]
    assert verdict["verdict"] == "biased"
    assert 0.75 < np.log(verdict["fold"]) / np.log(fold) < 1.25
    assert library.strandedness == protocol.get("strandedness", "reverse")


@pytest.mark.parametrize("paired", [True, False])
def test_isoforms_are_not_taken_for_bias(paired):
    whole, skipping = GENES[0] + GENES[1][:500], GENES[0][:600] + GENES[0][1000:] + GENES[1][:500]
    fragments = simulated([whole], coverage=600, paired=paired) + simulated([skipping], 1, coverage=300, paired=paired)
    library, (coverage,), tables = analyse([skipping, whole], fragments, ["short gene:G", "long gene:G"])
    assert coverage.target.model.id == "long"
    assert set(tables["verdicts"]["verdict"]) == {"no bias found"}
    assert library.fragment_length == pytest.approx(200, abs=3)
    assert coverage.target.modelling[[300, 800]].tolist() == [2, 1]
    assert coverage.weighted_modelling[[300, 800]] == pytest.approx([1, 2 / 3], abs=0.05)
    assert np.abs(coverage.counts - coverage.expected).mean() < 0.06 * coverage.counts.mean()


def test_a_hole_is_located():
    kept = [
        pair
        for pair in simulated(GENES[:1], paired=False, strandedness="forward")
        if pair[0][:20] not in GENES[0][600:820]
    ]
    _, (coverage,), tables = analyse(GENES[:1], kept)
    (region,) = tables["regions"].query("fold < 1").to_dict("records")
    assert [region["start"], region["end"]] == pytest.approx([625, 825], abs=25)
    assert [region["genome_start"], region["genome_end"]] == [region["start"], region["end"]]
    plotted = slice(region["start"] - 1, region["end"])
    assert region["fold"] == pytest.approx(coverage.counts[plotted].sum() / coverage.expected[plotted].sum())
    assert region["high"] < 0.6


@pytest.mark.parametrize("paired", [True, False])
def test_pcr_duplicates_are_not_unevenness(paired):
    tables = analyse(GENES, simulated(duplicates=0.7, coverage=300, paired=paired))[2]
    assert tables["verdicts"].set_index("factor").loc["any", "verdict"] == "no bias found"
    assert tables["regions"].empty


def test_a_thin_target_is_never_called_unbiased():
    tests = analyse(GENES[:3], simulated(GENES[:1]) + simulated(GENES[1:2], coverage=4))[2]["tests"]
    assert set(tests.query("transcript != 'a'")["verdict"]) == {"too thin to test"}
    assert tests.query("transcript != 'a'")["p"].isna().all()


def test_correction_brings_coverage_nearer_to_even():
    _, coverages, _ = analyse(GENES, simulated(gc=4, hexamer=4, coverage=300))
    genes = [_as_gene(coverage, np.zeros(1500, int)) for coverage in coverages]
    fit = cross_validate(genes, 0, 0, 1)
    explained = fit.explained.set_index("model")["r2"]
    assert min(explained["gc"], explained["hexamer"]) > 0.1 > 10 * explained["position"]
    tables = [
        correct_coverage(*np.reshape([g.counts, g.baseline, b], (3, 2, -1)), 100)[250:-250]
        for g, b in zip(genes, fit.biases[LINEAR], strict=True)
    ]
    before, after = (np.mean([stats.variation(table[name]) for table in tables]) for name in ("coverage", "corrected"))
    assert after < 0.5 * before


def test_a_correction_that_does_not_help_is_not_applied():
    rng = np.random.default_rng(0)
    table = correct_coverage(rng.poisson(1, (2, 3000)) * 1.0, np.ones((2, 3000)), rng.lognormal(0, 1, (2, 3000)), 100)
    assert stats.variation(table["corrected"]) <= stats.variation(table["coverage"])
    assert table["sense_weight"].std() < 0.1


def test_bedgraph_is_zero_based_half_open_and_sorted(tmp_path):
    minus, plus = (
        Transcript("m", "m", "m", "c", "-", [(10, 12), (20, 23)]),
        Transcript("p", "p", "p", "c", "+", [(0, 2)]),
    )
    write_bedgraph(tmp_path / "a", [(minus, np.array([1, 1, 2, 2, 2.5])), (plus, np.array([7, 7]))])
    assert (tmp_path / "a").read_text() == "c\t0\t2\t7\nc\t10\t11\t2.5\nc\t11\t12\t2\nc\t20\t21\t2\nc\t21\t23\t1\n"


def test_gaussian_fits_recover_their_parameters():
    x = np.arange(20.0, 81)
    modelling = np.diff(stats.norm.cdf(np.append(19, x), 52, 6))
    *_, same = fit_gaussians(x, modelling, 7 * modelling)
    *_, shifted = fit_gaussians(x, modelling, np.roll(modelling, 8))
    assert [same["centre"], same["width"], same["sequencing_r2"]] == pytest.approx([52, 6, 1], abs=1e-3)
    assert shifted["centre"] == same["centre"]
    assert shifted["sequencing_r2"] < 0.95


def test_cluster_r2_is_high_for_random_clusters_too():
    rng = np.random.default_rng(0)
    figures = regress_cluster_totals(rng.geometric(0.2, 1200), np.ones(1200), rng.poisson(30, 1200), 0)
    assert min(figures["r2"], figures["random_r2"]) > 0.99


@pytest.mark.parametrize("clusters", [3, None])
def test_every_method_finds_planted_families(clusters):
    rng = np.random.default_rng(0)
    families, founders = rng.integers(3, size=300), rng.choice(list("ACGT"), (3, 30))
    kmers = ["".join(np.where(rng.random(30) < 0.15, rng.choice(list("ACGT"), 30), founders[k])) for k in families]
    settings = {"latent_dimensions": 2, "vae_schedule": "fast", "baselines": True, "umap": False, "seed": 0}
    labels, methods = cluster_kmers(kmers, clusters=clusters, **settings)
    assert len(methods) == 5
    assert min(adjusted_rand_score(families, labels[method]) for method in methods["method"]) > 0.8


def test_bias_model_predicts_each_gene_without_seeing_it(tmp_path):
    rng, parts = np.random.default_rng(0), []
    for number, gene in enumerate(GENES):
        rate = 2 * (number + 1) * np.array([5 if gene[p : p + 2] == "GC" else 1 for p in range(900)])
        tags = np.where(np.arange(900) < 50, -1, 0)
        parts.append(
            pd.DataFrame({"index": f"00{number}", "tag": tags, "seq": list(gene[:900]), "count": rng.poisson(rate)})
        )
    table = pd.concat(parts, ignore_index=True)

    def predict(counts):
        table.assign(count=counts).to_csv(tmp_path / "t.csv", index=False, sep=";")
        assert (
            main(
                [
                    "bias-model",
                    str(tmp_path / "t.csv"),
                    "--out",
                    str(tmp_path / "out"),
                    "--networks",
                    "1",
                    "--threads",
                    "1",
                ]
            )
            == 0
        )
        return pd.DataFrame(rows(tmp_path / "out/predictions.tsv")).astype({"expected": float, "count": int})

    first, scored = predict(table["count"]), table[table["tag"] == 0]
    assert first[["index", "seq", "count"]].to_numpy().tolist() == scored[["index", "seq", "count"]].to_numpy().tolist()
    totals = first.groupby("index")[["count", "expected"]].sum()
    assert totals["expected"].to_numpy() == pytest.approx(totals["count"].to_numpy())
    means = first.groupby("index")["count"].transform("mean")
    r2 = d2_tweedie_score(first["count"] / means, first["expected"] / means, sample_weight=means, power=1)
    assert float(rows(tmp_path / "out/explained.tsv")[-1]["r2"]) == pytest.approx(r2, abs=1e-4)
    assert r2 > 0.6

    shuffled = table["count"].to_numpy().copy()
    rng.shuffle(shuffled[50:900])
    assert predict(shuffled)["expected"][:850].tolist() == first["expected"][:850].tolist()
