"""How well an encoder's features tell families apart, and the structures that its attention holds."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, Bases
from stemloop.formats.dotbracket import PairTable
from stemloop.structure.decoders import gha
from stemloop.structure.metrics import PairCounts, scores
from stemloop.structure.pairs import MIN_SPAN
from stemloop.structure.probabilities import PairProbabilities

THRESHOLDS = np.arange(1, 1000) / 1000  # of attention, above which two bases may pair
_PAIRS = 100_000  # of each kind, at most
_GRID = 300  # points at which a density is estimated


def _ordered_pairs(counts: NDArray, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    """RNA k has `counts[k]` later partners. For all the pairs, or a sample: the RNA, and which of its partners."""
    ends = np.cumsum(counts)
    numbers = rng.choice(ends[-1], min(ends[-1], _PAIRS), replace=False)
    first = np.searchsorted(ends, numbers, "right")
    return first, numbers - (ends - counts)[first]


def family_pairs(families: Sequence[str], seed: int) -> tuple[NDArray, NDArray] | None:
    """[2, pair] twice: distinct pairs of RNAs of one family, and of two. None if either kind does not exist."""
    named = np.flatnonzero([bool(family) for family in families])
    _, numbers, sizes = np.unique(np.array(families)[named], return_inverse=True, return_counts=True)
    if len(sizes) < 2 or sizes.max() < 2:
        return None
    order, rng = named[np.argsort(numbers, kind="stable")], np.random.default_rng(seed)
    stop = np.repeat(np.cumsum(sizes), sizes)  # of each one's family
    first, relative = _ordered_pairs(stop - np.arange(len(order)) - 1, rng)
    other, unrelated = _ordered_pairs(len(order) - stop, rng)
    return order[np.array([first, first + 1 + relative])], order[np.array([other, stop[other] + unrelated])]


def similarity_densities(features: NDArray, pairs: Sequence[NDArray]) -> tuple[NDArray, NDArray]:
    """A grid of cosine similarities, and [kind of pair, point]: Gaussian density estimates with Scott's bandwidth."""
    from scipy.ndimage import gaussian_filter1d

    unit = features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-12)
    cosines = [
        np.concatenate([(unit[a] * unit[b]).sum(axis=1, dtype=np.float64) for a, b in np.array_split(ends, 20, axis=1)])
        for ends in pairs
    ]
    low, high = min(map(np.min, cosines)), max(map(np.max, cosines))
    edges = np.linspace(low - (margin := 0.05 * (high - low) + 1e-6), high + margin, _GRID + 1)
    step = edges[1] - edges[0]
    densities = [
        gaussian_filter1d(np.histogram(own, edges, density=True)[0], max(own.std() * len(own) ** -0.2 / step, 0.1))
        for own in cosines
    ]
    return edges[:-1] + step / 2, np.array(densities)


def overlap_ratio(densities: NDArray) -> float:
    """0 if related and unrelated RNAs can be told apart perfectly, and 1 if not at all."""
    return float(densities.min(axis=0).sum() / densities.max(axis=0).sum())


def _symmetric(attention: NDArray) -> NDArray:
    return (attention + attention.T) / 2


def attention_structure(attention: NDArray, bases: Bases, threshold: float) -> PairTable:
    """Canonical pairs above the threshold, strongest first, with one partner a base."""
    strength = _symmetric(attention)
    i, j = np.nonzero(np.triu(CAN_PAIR[bases][:, bases] & (strength > threshold), MIN_SPAN))
    pairs = PairProbabilities(len(bases), i.astype(np.int32), j.astype(np.int32), strength[i, j].astype(np.float64))
    return gha(pairs, phi=-30)


def inf_by_threshold(attention: NDArray, bases: Bases, known: PairTable) -> NDArray[np.float64]:
    """The INF at each of THRESHOLDS. Greedy pairing at a higher one keeps the strongest pairs of a lower one's."""
    found = PairProbabilities.certain(attention_structure(attention, bases, THRESHOLDS[0]))
    is_kept = _symmetric(attention)[found.i, found.j] > THRESHOLDS[:, None]
    right = (is_kept & (known[found.i] == found.j)).sum(axis=1)
    true_pairs = np.full(len(THRESHOLDS), len(PairProbabilities.certain(known).i))
    return scores(PairCounts(is_kept.sum(axis=1), right, true_pairs, right, true_pairs * 0 + len(bases) ** 2))["inf"]
