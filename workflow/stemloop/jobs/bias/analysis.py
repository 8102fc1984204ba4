"""`bias`, from each sample's coverages to the tables of tests."""

import json
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from stemloop.bias.coverage import Target, TargetCoverage
from stemloop.bias.paper import compare_distributions, regress_cluster_totals
from stemloop.bias.priming import hexamer_table, preference_table
from stemloop.bias.regions import find_regions
from stemloop.bias.verdicts import judge_targets
from stemloop.formats.frames import read_frame, read_frames, write_frame
from stemloop.jobs.bias.checks import raw_lengths
from stemloop.jobs.bias.files import BiasTables, StackedTables
from stemloop.jobs.bias.options import BiasOptions, VerdictOptions
from stemloop.jobs.bias.records import SampleAbundance, SampleCoverage
from stemloop.runtime.provenance import write_run_record
from stemloop.runtime.stored import restore, restore_list

_PACKAGES = ("numpy", "scipy", "numba", "pysam", "ViennaRNA", "torch", "scikit-learn", "umap-learn")


def _stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


def _kmer_table(coverage: TargetCoverage) -> pd.DataFrame:
    target = coverage.target
    return pd.DataFrame(
        {
            "transcript": target.model.id,
            "position": np.arange(len(target.kmers)) + 1,
            "kmer": target.kmers,
            "count": coverage.counts,
            "expected": coverage.expected,
            "gc": target.gc,
            "mfe": target.mfe,
            "modelling": target.modelling,
            "weighted_modelling": coverage.weighted_modelling,
        }
    )


def _paper_tables(coverages: Sequence[TargetCoverage], clusters: Path | None, seed: int) -> dict[str, pd.DataFrame]:
    labels, silhouettes = (
        dict(list(read_frame(clusters / name).groupby("transcript"))) if clusters else {}
        for name in ("labels.tsv", "silhouettes.tsv")
    )
    classes, fits, cluster_fits = [], [], []
    for coverage in (coverage for coverage in coverages if coverage.counts.any()):
        name = coverage.target.model.id
        for feature in ("gc", "mfe"):
            table, figures = compare_distributions(coverage, feature)
            classes.append(pd.DataFrame({"transcript": name, "feature": feature} | dict(table.items())))
            fits.append({"transcript": name, "feature": feature, "classes": len(table)} | figures)
        for row in silhouettes[name].to_dict("records") if name in silhouettes else []:
            by_kmer = labels[name][row["method"]].to_numpy()
            cluster_fits.append(row | regress_cluster_totals(by_kmer, coverage.target.modelling, coverage.counts, seed))
    return {
        "classes": _stacked(classes),
        "gaussian_fits": pd.DataFrame(fits),
        "cluster_fits": pd.DataFrame(cluster_fits),
    }


def analyse_sample(
    coverage: Path,
    tables: Path,
    sample: str,
    declared: str,
    options: VerdictOptions,
    abundance: Path | None = None,
    clusters: Path | None = None,
) -> None:
    by_target, facts, library = restore(coverage, SampleCoverage)
    reported = [own for own in by_target if own.target.is_reported]
    model = restore(abundance, SampleAbundance).model if abundance else None
    tests, pooled = judge_targets(by_target, model, options.min_fragments, options.fdr)
    # With single reads, coverage near the ends rests on the fragment length that was assumed.
    margin = round(1.5 * library.fragment_length) if library and not library.is_paired else 0
    regions = find_regions(reported if library else [], margin, options.fdr)
    results = {"tests": tests, "pooled": pooled, "regions": regions}
    results |= _paper_tables(reported, clusters, options.seed)
    results["kmers"] = _stacked([_kmer_table(own) for own in reported])
    results["library"] = pd.DataFrame([facts | {"declared": declared}])
    results["priming"] = results["fragment_lengths"] = pd.DataFrame()
    if library:
        results |= {"priming": preference_table(by_target), "hexamers": hexamer_table(by_target)}
        lengths = np.flatnonzero(library.fragment_lengths * library.is_paired)
        results["fragment_lengths"] = pd.DataFrame({"length": lengths, "share": library.fragment_lengths[lengths]})
    tables.mkdir(parents=True)
    for name, table in results.items():
        write_frame(table.assign(sample=sample)[["sample", *table]], tables / f"{name}.tsv")


def _library_table(tables: Sequence[Path], lengths: Sequence[Path], summaries: Sequence[Path], k: int) -> pd.DataFrame:
    raw = {
        sample: {"raw_reads": tally.total(), "raw_shorter_than_k": sum(n for length, n in tally.items() if length < k)}
        for sample, tally in raw_lengths(lengths).items()
    }
    aligned = {
        facts["sample"]: {"reads": facts["reads"], "aligned_share": facts["aligned"] / facts["reads"]}
        | {"duplicate_share": facts["duplicates"] / facts["aligned"], "multimapper_share": facts["multimapper_share"]}
        for facts in (json.loads(summary.read_text()) for summary in summaries)
    }
    rows = read_frames(folder / "library.tsv" for folder in tables).to_dict("records")
    return pd.DataFrame(
        [{"sample": row["sample"]} | raw.get(row["sample"], {}) | aligned.get(row["sample"], {}) | row for row in rows]
    )


def _correlations(tables: Sequence[Path]) -> pd.DataFrame:
    """Spearman's correlation of the k-mer counts of every two samples, on each target."""
    kmers = read_frames(folder / "kmers.tsv" for folder in tables)[["sample", "transcript", "position", "count"]]
    samples, rows = list(kmers["sample"].unique()), []
    for transcript, of_target in kmers.groupby("transcript", sort=False):
        ranks = of_target.pivot(index="position", columns="sample", values="count")[samples].rank()
        rho = ranks.corr().to_numpy()
        rows += [(transcript, samples[a], samples[b], rho[a, b]) for a, b in combinations(range(len(samples)), 2)]
    return pd.DataFrame(rows, columns=["transcript", "sample", "other_sample", "spearman"])


def _target_table(targets: Sequence[Target]) -> pd.DataFrame:
    models = [(target.model, len(target.kmers)) for target in targets if target.is_reported]
    return pd.DataFrame(
        [{"transcript": m.id, "gene": m.gene, "gene_name": m.gene_name, "kmers": count} for m, count in models]
    )


def gather(
    sample_tables: Sequence[Path],
    chosen_targets: Path,
    tables: BiasTables,
    record: Path,
    options: BiasOptions,
    models: Sequence[Path] = (),
    lengths: Sequence[Path] = (),
    summaries: Sequence[Path] = (),
    qc: Sequence[Path] = (),
) -> None:
    """Write the tables over all samples."""
    for name in StackedTables().named():
        write_frame(read_frames(folder / f"{name}.tsv" for folder in sample_tables), tables.named()[name])
    write_frame(_library_table(sample_tables, lengths, summaries, options.k), tables.libraries)
    write_frame(_correlations(sample_tables), tables.correlations)
    write_frame(_target_table(restore_list(chosen_targets, Target)), tables.targets)
    explained = [folder / "explained.tsv" for folder in models]
    write_frame(read_frames(explained) if explained else pd.DataFrame(columns=["sample"]), tables.explained)
    programs = {
        name: number for folder in qc for name, number in json.loads((folder / "versions.json").read_text()).items()
    }
    write_run_record(record, "bias", options, _PACKAGES, programs)
