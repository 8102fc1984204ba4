"""Where reads start, predicted from sequence and structure for genes that the fit never saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import optimize, sparse

from stemloop.bias.features import Floats, centred_means, is_gc
from stemloop.bias.priming import around_starts
from stemloop.bias.strands import Gene, deviance_r2
from stemloop.models.start_network import fit_start_network
from stemloop.runtime.errors import InputError
from stemloop.runtime.parallel import ordered_map, progress

FOLDS = 5  # of the cross-validation over genes
LINEAR = "all of these, linear"
NETWORK = "network"

# Counts vary far more than Poisson's, so a deep gene is worth much less than its reads.
_DEPTH_DISCOUNT = 0.75
_RIDGE = 10.0  # the penalty on squared coefficients
_FRAGMENT = 200  # bases after a start that are taken as its fragment


def _depth_weight(gene: Gene) -> float:
    return (gene.reads / gene.scored.sum() + 0.5) ** -_DEPTH_DISCOUNT


def _ahead(values: Floats, distance: int) -> Floats:
    return values[np.minimum(np.arange(len(values)) + distance, len(values) - 1)]


def _network_inputs(gene: Gene) -> NDArray[np.float32]:
    bases = 2.0 * (gene.bases == np.arange(4)[:, None]) - 0.5
    gc = [5 * (centred_means(is_gc(gene.bases), width) - 0.5) for width in (50, _FRAGMENT)]
    return np.array([*bases, *gc, gene.mfe / 10 + 1, gene.position / 2, 0.5 - gene.is_antisense], np.float32)


def _indicators(codes: NDArray, levels: int) -> sparse.csr_array:
    """(rows, columns) of codes below `levels`, as one indicator for each column and level."""
    columns = (codes + levels * np.arange(codes.shape[1])).ravel()
    shape = (len(codes), levels * codes.shape[1])
    return sparse.csr_array((np.ones(codes.size), columns, np.arange(len(codes) + 1) * codes.shape[1]), shape)


def _linear_terms(gene: Gene, clusters: int) -> dict[str, sparse.csr_array]:
    """Each cause's columns. Smooth causes enter with their squares, at the start and within the fragment."""

    def curves(*values: Floats) -> sparse.csr_array:
        return sparse.csr_array(np.column_stack([column**power for column in values for power in (1, 2)]))

    gc = [5 * (centred_means(is_gc(gene.bases), width) - 0.5) for width in (50, _FRAGMENT)]
    mfe = gene.mfe / 10 + 1
    terms = {
        "hexamer": _indicators(around_starts(gene.bases), 5),
        "gc": curves(_ahead(gc[0], 25), _ahead(gc[1], _FRAGMENT // 2)),
        "structure": curves(mfe, _ahead(mfe, 25), _ahead(centred_means(mfe, _FRAGMENT - 50), _FRAGMENT // 2)),
        "position": curves(gene.position * gene.is_antisense, gene.position * ~gene.is_antisense),
    }
    if gene.clusters is not None:
        terms["vae clusters"] = _indicators(_ahead(gene.clusters, 25)[:, None], clusters)
    return terms | {LINEAR: sparse.hstack(list(terms.values()), format="csr")}


def _fit_linear(genes: Sequence[Gene], designs: Sequence[sparse.csr_array]) -> Floats:
    """Poisson regression with a free level for each gene."""
    design = sparse.vstack([block[gene.scored] for gene, block in zip(genes, designs, strict=True)], format="csr")
    counts = np.concatenate([gene.counts[gene.scored] * _depth_weight(gene) for gene in genes])
    counts *= min(sum(gene.reads for gene in genes) / counts.sum(), 1)  # weighting must not invent evidence
    baseline = np.concatenate([gene.baseline[gene.scored] for gene in genes])
    owner = np.repeat(np.arange(len(genes)), [gene.scored.sum() for gene in genes])
    totals = np.bincount(owner, counts)
    scale = counts.sum()

    def loss(coefficients: Floats) -> tuple[float, Floats]:
        scores = np.clip(design @ coefficients, -30, 30)
        rates = baseline * np.exp(scores)
        sums = np.bincount(owner, rates)
        value = totals @ np.log(sums) - counts @ scores + _RIDGE * coefficients @ coefficients
        return value / scale, (design.T @ (rates * (totals / sums)[owner] - counts) + 2 * _RIDGE * coefficients) / scale

    return optimize.minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 50}).x


def _predict_linear(learnt: Sequence[Gene], unseen: Sequence[Gene]) -> dict[str, list[Floats]]:
    clusters = 1 + max(int(gene.clusters.max()) if gene.clusters is not None else 0 for gene in (*learnt, *unseen))
    known, new = ([_linear_terms(gene, clusters) for gene in genes] for genes in (learnt, unseen))
    fits = {name: _fit_linear(learnt, [terms[name] for terms in known]) for name in known[0]}
    return {name: [np.exp(terms[name] @ coefficients) for terms in new] for name, coefficients in fits.items()}


def _predict_network(learnt: Sequence[Gene], unseen: Sequence[Gene], seed: int) -> list[Floats]:
    counts = np.concatenate([gene.counts * _depth_weight(gene) for gene in learnt])
    expected = np.concatenate([gene.baseline * gene.reads / gene.baseline.sum() for gene in learnt])
    inputs = np.concatenate([_network_inputs(gene) for gene in learnt], axis=1)
    network = fit_start_network(inputs, counts / counts[expected > 0].mean(), expected, seed)
    rates = [np.exp(network.score(_network_inputs(gene))) for gene in unseen]
    return [rate / rate.mean() for rate in rates]


def _predict_fold(genes: Sequence[Gene], seed: int, task: tuple[int, int | None]) -> dict[str, list[Floats]]:
    """One network's predictions for a fold's genes, or with None those of the linear models."""
    fold, member = task
    learnt = [gene for number, gene in enumerate(genes) if number % FOLDS != fold and gene.reads > 0]
    if not learnt:
        raise InputError("too few genes have reads to predict each from the others")
    if member is None:
        return _predict_linear(learnt, genes[fold::FOLDS])
    return {NETWORK: _predict_network(learnt, genes[fold::FOLDS], seed + member)}


@dataclass(frozen=True)
class HeldOutFit:
    biases: dict[str, list[Floats]]  # by model: each gene's relative rate of starts at each base
    explained: pd.DataFrame  # by model: the deviance R²


def cross_validate(genes: Sequence[Gene], networks: int, seed: int, threads: int) -> HeldOutFit:
    """Predict each gene from models fitted without it: one for each cause, one for all, and an ensemble of networks."""
    tasks = [(fold, member) for member in (*range(networks), None) for fold in range(min(FOLDS, len(genes)))]
    predict = partial(_predict_fold, genes, seed)
    biases: dict[str, list[Floats]] = {}
    with progress(len(tasks), "fit") as advance:
        for (fold, _), result in zip(tasks, ordered_map(predict, tasks, threads), strict=True):
            for name, predicted in result.items():
                sums = biases.setdefault(name, [np.zeros(len(gene.bases)) for gene in genes])
                sums[fold::FOLDS] = [total + rates for total, rates in zip(sums[fold::FOLDS], predicted, strict=True)]
            advance(1)
    names = sorted(biases, key=lambda name: name == NETWORK)
    return HeldOutFit(
        biases, pd.DataFrame({"model": names, "r2": [deviance_r2(genes, biases[name]) for name in names]})
    )
