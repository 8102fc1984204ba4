"""How close a model is to a solved structure with the same residues."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from stemloop.formats.alphabet import Bases
from stemloop.formats.coordinates import C1S, C2, C4, C6, Coordinates
from stemloop.structure.metrics import PairCounts, count_pairs, scores
from stemloop.tertiary.nucleotides import base_pairs, superpose

CLASH = 2.5  # Å
_GDT_CUTOFFS = (1, 2, 4, 8)  # Å
_SEED_LENGTHS = 6  # fragment lengths to start from, each half the one before
_MOST_SEEDS = 40  # fragments of each length
_ROUNDS = 12  # of superposing and reweighting
_ERMSD_AXES = np.array([5.0, 5.0, 3.0])  # Å; the ellipsoid that scales distances between bases (Bottaro et al. 2014)
_ERMSD_CUTOFF = 2.4  # in those scaled distances


def _errors(model: NDArray, native: NDArray, weights: NDArray | None = None) -> NDArray[np.float64]:
    return np.linalg.norm(superpose(model, native, weights).apply(model) - native, axis=-1)


def rmsd(model: NDArray, native: NDArray) -> float:
    """Of [point, 3], after the best superposition."""
    return float(np.sqrt(np.mean(_errors(model, native) ** 2)))


def _best_superposition(
    model: NDArray, native: NDArray, weigh: Callable[[NDArray], NDArray], score: Callable[[NDArray], NDArray]
) -> float:
    """Superpose on fragments of many lengths, then again and again on the points that fit."""
    length = len(model)
    seeds = []
    places = np.arange(length)
    for size in {max(length >> halvings, min(4, length)) for halvings in range(_SEED_LENGTHS)} | {min(4, length)}:
        firsts = np.unique(np.linspace(0, length - size, _MOST_SEEDS).astype(int))[:, None]
        seeds.append((firsts <= places) & (places < firsts + size))
    weights = np.vstack(seeds).astype(np.float64)
    best = 0.0
    for _ in range(_ROUNDS):
        errors = _errors(model[None], native[None], weights)
        weights = weigh(errors)
        best = max(best, score(errors).mean(axis=1).max())
    return float(best)


def rna_scale(length: int) -> float:
    """TM-score's d0 for RNA (Gong et al. 2019)."""
    if length >= 30:
        return 0.6 * (length - 0.5) ** 0.5 - 2.5
    return (0.3, 0.4, 0.5, 0.6, 0.7)[np.searchsorted([12, 16, 20, 24], length, side="right")]


def tm_score(model: NDArray, native: NDArray) -> float:
    """Of [point, 3] in Å, at the best superposition found: from 0 to 1, which is a perfect match."""

    def closeness(errors: NDArray) -> NDArray:
        return 1 / (1 + (errors / rna_scale(len(native))) ** 2)

    return _best_superposition(model, native, lambda errors: closeness(errors) ** 2, closeness)


def gdt_ts(model: NDArray, native: NDArray) -> float:
    """Of [point, 3] in Å: the share that can be superposed within 1, 2, 4 and 8 Å, averaged over the four."""

    def share_within(cutoff: float) -> float:
        return _best_superposition(
            model,
            native,
            lambda errors: 1 / (1 + (errors / (1.2 * cutoff)) ** 8) + 1e-12,
            lambda errors: errors <= cutoff,
        )

    return float(np.mean([*map(share_within, _GDT_CUTOFFS)]))


def _g_vectors(bases: Bases, coordinates: Coordinates) -> NDArray[np.float64]:
    centres = coordinates[:, [C2, C4, C6]].mean(axis=1)
    x = coordinates[:, C2] - centres
    z = np.cross(x, coordinates[np.arange(len(bases)), np.where(np.isin(bases, (0, 2)), C6, C4)] - centres)
    axes = np.stack([x, np.cross(z, x), z], axis=-1)
    scaled = (centres - centres[:, None]) @ (axes / np.linalg.norm(axes, axis=1, keepdims=True)) / _ERMSD_AXES
    reach = np.linalg.norm(scaled, axis=-1, keepdims=True)
    gamma = np.pi / _ERMSD_CUTOFF
    vectors = np.dstack([np.sin(gamma * reach) * scaled / np.maximum(reach, 1e-9), 1 + np.cos(gamma * reach)])
    return vectors / gamma * ((reach < _ERMSD_CUTOFF) & (reach > 0))


def ermsd(bases: Bases, model: Coordinates, native: Coordinates) -> float:
    """The difference in how bases lie to their neighbours (Bottaro et al. 2014)."""
    return float(np.sqrt(((_g_vectors(bases, model) - _g_vectors(bases, native)) ** 2).sum() / len(bases)))


def clashes(coordinates: Coordinates) -> int:
    """Pairs of atoms nearer than CLASH, in residues that are not neighbours in the chain."""
    residues, atoms = np.nonzero(~np.isnan(coordinates[..., 0]))
    close = KDTree(coordinates[residues, atoms]).query_pairs(CLASH, output_type="ndarray")
    return int((np.abs(np.diff(residues[close], axis=1)) > 1).sum())


def compare(bases: Bases, model: Coordinates, native: Coordinates) -> dict[str, float]:
    """RMSD (in Å), TM-score and GDT-TS of the C1' atoms, eRMSD of the bases, and INF of the base pairs."""
    ours, theirs = model[:, C1S], native[:, C1S]
    counts = count_pairs(base_pairs(bases, model), base_pairs(bases, native))
    return {
        "rmsd": rmsd(ours, theirs),
        "tm_score": tm_score(ours, theirs),
        "gdt_ts": gdt_ts(ours, theirs),
        "ermsd": ermsd(bases, model, native),
        "inf": float(scores(PairCounts(*map(np.array, counts)))["inf"]),
    }
