"""`bias`, from each sample's profiles to the tables of tests."""

import json
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from stemloop.bias.paper import compare_distributions, regress_cluster_totals
from stemloop.bias.priming import hexamer_table, preference_table
from stemloop.bias.profiles import Profile, Target
from stemloop.bias.verdicts import judge_sample
from stemloop.config import Config
from stemloop.formats.frames import read_frame, read_frames, write_frame
from stemloop.jobs.bias_checks import raw_lengths
from stemloop.jobs.stored import restore
from stemloop.provenance import write_run_record
from stemloop.results import STACKED_RESULTS

_PACKAGES = ("numpy", "scipy", "numba", "pysam", "ViennaRNA", "torch", "scikit-learn", "umap-learn")


def _stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame()


def _kmer_table(profile: Profile) -> pd.DataFrame:
    target = profile.target
    return pd.DataFrame(
        {
            "transcript": target.model.id,
            "position": np.arange(len(target.kmers)) + 1,
            "kmer": target.kmers,
            "count": profile.counts,
            "expected": profile.expected,
            "gc": target.gc,
            "mfe": target.mfe,
            "modelling": target.modelling,
            "weighted_modelling": profile.weighted_modelling,
        }
    )


def _paper_tables(profiles: Sequence[Profile], clusters: Path, seed: int) -> dict[str, pd.DataFrame]:
    labels, silhouettes = (
        dict(list(read_frame(clusters / name).groupby("transcript"))) for name in ("labels.tsv", "silhouettes.tsv")
    )
    classes, fits, cluster_fits = [], [], []
    for profile in (profile for profile in profiles if profile.counts.any()):
        name = profile.target.model.id
        for feature in ("gc", "mfe"):
            table, figures = compare_distributions(profile, feature)
            classes.append(pd.DataFrame({"transcript": name, "feature": feature} | dict(table.items())))
            fits.append({"transcript": name, "feature": feature, "classes": len(table)} | figures)
        for row in silhouettes[name].to_dict("records") if name in silhouettes else []:
            by_kmer = labels[name][row["method"]].to_numpy()
            cluster_fits.append(row | regress_cluster_totals(by_kmer, profile.target.modelling, profile.counts, seed))
    return {
        "classes": _stacked(classes),
        "gaussian_fits": pd.DataFrame(fits),
        "cluster_fits": pd.DataFrame(cluster_fits),
    }


def analyse_sample(profiles: Path, clusters: Path, tables: Path, sample: str, declared: str, options: Config) -> None:
    all_profiles, facts, library = restore(profiles)
    reported = [profile for profile in all_profiles if profile.target.is_reported]
    results = judge_sample(all_profiles, library.known_span if library else 0, options["min_fragments"], options["fdr"])
    results |= _paper_tables(reported, clusters, options["seed"])
    results["kmers"] = _stacked([_kmer_table(profile) for profile in reported])
    results["library"] = pd.DataFrame([facts | {"declared": declared}])
    results["priming"] = results["fragment_lengths"] = pd.DataFrame()
    if library:
        results |= {"priming": preference_table(all_profiles), "hexamers": hexamer_table(all_profiles)}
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
        | {f"{kind}_share": facts[f"{kind}s"] / facts["aligned"] for kind in ("duplicate", "multimapper")}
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
    tables: Sequence[Path],
    targets: Path,
    record: Path,
    options: Config,
    models: Sequence[Path] = (),
    lengths: Sequence[Path] = (),
    summaries: Sequence[Path] = (),
    qc: Sequence[Path] = (),
) -> None:
    """Write the tables over all samples beside the run's record."""
    results = {name: read_frames(folder / f"{name}.tsv" for folder in tables) for name in STACKED_RESULTS}
    results["libraries"] = _library_table(tables, lengths, summaries, options["k"])
    results["correlations"] = _correlations(tables)
    results["targets"] = _target_table(restore(targets))
    results["explained"] = (
        read_frames(folder / "explained.tsv" for folder in models) if models else pd.DataFrame(columns=["sample"])
    )
    for name, table in results.items():
        write_frame(table, record.parent / f"{name}.tsv")
    programs = {
        name: number for folder in qc for name, number in json.loads((folder / "versions.json").read_text()).items()
    }
    write_run_record(record, "bias", options, _PACKAGES, programs)
