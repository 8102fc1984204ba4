"""The steps of `bias` that train networks: the clusters, and each sample's model with its correction."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from stemloop.bias.clustering import cluster_kmers, shared_clusters
from stemloop.bias.correction import correct_coverage, write_bedgraph
from stemloop.bias.coverage import Target, TargetCoverage
from stemloop.bias.features import mfe_by_base
from stemloop.bias.library import SequencingLibrary
from stemloop.bias.priming import both_strands
from stemloop.bias.start_model import FOLDS, LINEAR, NETWORK, cross_validate
from stemloop.bias.strands import Gene
from stemloop.formats.frames import write_frame
from stemloop.jobs.bias.options import ClusteringOptions
from stemloop.jobs.bias.records import SampleCoverage
from stemloop.runtime.parallel import ordered_map
from stemloop.runtime.stored import restore, restore_list, store

_FEWEST_KMERS = 40  # to cluster
_FEWEST_READS = 20  # for a gene to teach the model


def _cluster(options: ClusteringOptions, target: Target) -> list[pd.DataFrame]:
    by_kmer, by_method = cluster_kmers(target.kmers, **vars(options))
    by_kmer.insert(0, "position", np.arange(len(by_kmer)) + 1)
    for table in (by_kmer, by_method):
        table.insert(0, "transcript", target.model.id)
    return [by_kmer, by_method]


def cluster_targets(targets: Path, clusters: Path, options: ClusteringOptions, threads: int) -> None:
    wanted = [
        target for target in restore_list(targets, Target) if target.is_reported and len(target.kmers) >= _FEWEST_KMERS
    ]
    results = list(ordered_map(partial(_cluster, options), wanted, threads))
    clusters.mkdir(parents=True)
    for column, name in enumerate(("labels.tsv", "silhouettes.tsv")):
        tables = [result[column] for result in results] or [pd.DataFrame(columns=["transcript"])]
        write_frame(pd.concat(tables), clusters / name)


def cluster_all_genes(targets: Path, shared: Path, k: int, seed: int) -> None:
    store(
        shared_clusters(
            [target.bases for target in restore_list(targets, Target) if target.bases is not None], k, seed
        ),
        shared,
    )


def _as_gene(coverage: TargetCoverage, clusters: np.ndarray | None) -> Gene:
    bases, starts = coverage.target.bases, coverage.all_reads
    assert bases is not None and starts is not None
    mfe = mfe_by_base(coverage.target.mfe, len(bases))
    return Gene.of(both_strands(bases).ravel(), mfe, starts.observed.ravel(), starts.expected.ravel(), clusters)


def _reach(library: SequencingLibrary) -> int:
    """Mates that overlap share the fragment between them, so that it counts once."""
    return min(library.read_length, -(-library.fragment_length // 2)) if library.is_paired else library.read_length


def model_sample(
    coverage: Path, model: Path, sample: str, networks: int, seed: int, threads: int, shared: Path | None = None
) -> None:
    by_target, _, library = restore(coverage, SampleCoverage)
    assert library is not None
    labels = restore_list(shared, np.ndarray) if shared else [None] * len(by_target)
    genes = [_as_gene(own, clusters) for own, clusters in zip(by_target, labels, strict=True)]
    biases = [np.ones(len(gene.bases)) for gene in genes]
    explained = pd.DataFrame(columns=["model", "r2", "used"])
    if len({number % FOLDS for number, gene in enumerate(genes) if gene.reads >= _FEWEST_READS}) > 1:
        fit = cross_validate(genes, networks, seed, threads)
        useful = fit.explained[fit.explained["model"].isin(["hexamer", LINEAR, NETWORK]) & (fit.explained["r2"] > 0)]
        # A model that predicts unseen genes no better than no bias would only add noise.
        best = useful.sort_values("r2")["model"].iloc[-1] if len(useful) else None
        biases, explained = (
            fit.biases.get(best or "", biases),
            fit.explained.assign(used=fit.explained["model"] == best),
        )

    corrected = []
    for own, gene, bias in zip(by_target, genes, biases, strict=True):
        if own.target.is_reported:
            starts, even, rates = np.reshape([gene.counts, gene.baseline, bias], (3, 2, -1))
            corrected.append((own.target.model, correct_coverage(starts, even, rates, _reach(library))))
    model.mkdir(parents=True)
    write_frame(explained.assign(sample=sample)[["sample", *explained]], model / "explained.tsv")
    by_base = pd.concat({transcript.id: table for transcript, table in corrected}, names=["transcript"])
    write_frame(by_base.reset_index(level=0), model / "corrected.tsv")
    for column in ("coverage", "corrected"):
        write_bedgraph(
            model / f"{column}.bedGraph", [(transcript, table[column].to_numpy()) for transcript, table in corrected]
        )
