"""The pairs that TVAE chooses among, and what the loop model and the profiles say of each."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, Bases, encode
from stemloop.formats.dotbracket import UNPAIRED, Constraint, unpaired_table
from stemloop.predictors.base import Query
from stemloop.predictors.homology.library import ProfileLibrary
from stemloop.predictors.homology.search import Hits, search
from stemloop.predictors.loop.model import LoopModel
from stemloop.runtime.jit import kernel
from stemloop.structure.decoders import mea
from stemloop.structure.pairs import MIN_SPAN
from stemloop.structure.probabilities import PairProbabilities

Matrix = NDArray[np.float32]

PAIR_FEATURES, BASE_FEATURES, SUPPORT_FEATURES = 16, 13, 6
LOOP_PROBABILITY, LOOP_LOG_PROBABILITY, LOOP_CROSSING = 0, 1, 8  # places among the pair features
# About one in ten RNAs of held-out families has a profile that scores above this line.
_CHANCE_SCORE, _CHANCE_SCORE_PER_BASE = 85, 0.35
_SHARPNESS = (3.0, 15.0, 8.0)  # score gaps that cost a hit a factor of e: the best hits, many hits, complete ones alone


@dataclass(frozen=True)
class Candidates:
    bases: Bases
    i: NDArray[np.int32]  # sorted by i, then j
    j: NDArray[np.int32]
    of_pairs: NDArray[np.float16]
    of_bases: NDArray[np.float16]
    support: NDArray[np.float32]  # how well the best profiles fit the whole RNA
    family: str  # that of the best profile
    score: float


@dataclass(frozen=True)
class Evidence:
    """Where candidates come from."""

    loop_model: LoopModel | None
    library: ProfileLibrary
    take_all: bool


@dataclass(frozen=True)
class LoopEvidence:
    first: Matrix
    second: Matrix  # a fold of the bases that the first leaves free: where pseudoknots would be
    samples: NDArray[np.int32] | None = None


def _dense(pairs: PairProbabilities) -> Matrix:
    matrix = np.zeros((pairs.length, pairs.length), np.float32)
    matrix[pairs.i, pairs.j] = pairs.p
    return matrix


def loop_evidence(model: LoopModel | None, query: Query, samples: int = 0, seed: int = 0) -> LoopEvidence:
    length = len(query.sequence)
    if model is None:
        return LoopEvidence(np.zeros((length, length), np.float32), np.zeros((length, length), np.float32))
    first = model.predict(query, samples, seed)
    is_free = mea(first.pairs, 1.0) == UNPAIRED
    masked = Constraint(unpaired_table(length), is_free, is_free, np.ones(length, np.bool_))
    second = model.predict(replace(query, constraint=masked), 0, 0)
    return LoopEvidence(_dense(first.pairs), _dense(second.pairs), first.samples)


@kernel
def _project(hits: Hits, weights: NDArray[np.float64]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """For each weighting of the hits, the shares that pair i with j, and the shares that leave i unpaired."""
    n = hits.partners.shape[1]
    paired, free = np.zeros((len(weights), n, n), np.float32), np.zeros((len(weights), n), np.float32)
    for view in range(len(weights)):
        for hit, weight in enumerate(weights[view]):
            for i in range(n):
                if not np.isnan(hits.shares[hit, i]):
                    free[view, i] += weight * (1 - hits.shares[hit, i])
                    if hits.partners[hit, i] > i:
                        paired[view, i, hits.partners[hit, i]] += weight * hits.shares[hit, i]
    return paired, free


@kernel
def _select(
    bases: Bases, first: Matrix, second: Matrix, projected: NDArray[np.float32], take_all: bool
) -> NDArray[np.bool_]:
    """Pairs that either source supports, those that extend their helices, and projected pairs shifted by one."""
    n = len(bases)
    kept = np.zeros((n + 4, n + 4), np.bool_)
    for i in range(n):
        for j in range(i + 3, n):
            by_profiles = max(projected[0, i, j], projected[1, i, j], projected[2, i, j])
            kept[i + 2, j + 2] |= take_all or first[i, j] > 0.004 or second[i, j] > 0.06 or by_profiles > 0.06
            if first[i, j] > 0.1 or second[i, j] > 0.3 or by_profiles > 0.3:
                kept[i + 1, j + 3] = kept[i + 3, j + 1] = True
            if by_profiles > 0.3 and not CAN_PAIR[bases[i], bases[j]]:
                for k, m in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)):
                    kept[k + 2, m + 2] |= k >= 0 and m < n and CAN_PAIR[bases[k], bases[m]]
    for i in range(n):
        kept[i + 2, : i + 2 + MIN_SPAN - 1] = False
        if bases[i] > 3:
            kept[i + 2, :] = kept[:, i + 2] = False
    return kept[2:-2, 2:-2]


@kernel
def _crossing(matrix: Matrix, i: NDArray, j: NDArray) -> NDArray[np.float32]:
    """For each pair, the summed probability of the pairs that cross it."""
    n = len(matrix)
    sums = np.zeros((n + 1, n + 1), np.float32)
    for row in range(n):
        running = np.float32(0)
        for column in range(n):
            running += matrix[row, column]
            sums[row + 1, column + 1] = sums[row, column + 1] + running
    crossing = np.empty(len(i), np.float32)
    for k in range(len(i)):
        from_before = sums[i[k], j[k]] - sums[i[k], i[k] + 1]
        to_after = sums[j[k], n] - sums[i[k] + 1, n] - sums[j[k], j[k] + 1] + sums[i[k] + 1, j[k] + 1]
        crossing[k] = max(from_before + to_after, 0)
    return crossing


@kernel
def _describe_pairs(
    bases: Bases, first: Matrix, second: Matrix, projected: NDArray[np.float32], i: NDArray, j: NDArray
) -> Matrix:
    n, features = len(bases), np.empty((len(i), PAIR_FEATURES), np.float32)
    features[:, LOOP_CROSSING] = np.log1p(_crossing(first, i, j)) / 2
    features[:, 9] = np.log1p(_crossing(projected[1], i, j)) / 2
    for k in range(len(i)):
        a, b, row = i[k], j[k], features[k]
        row[LOOP_PROBABILITY], row[LOOP_LOG_PROBABILITY] = first[a, b], np.log(first[a, b] + 1e-4) / 5 + 1
        row[2], row[3] = second[a, b], np.log(second[a, b] + 1e-3) / 5 + 1
        row[4], row[5], row[6], row[7] = projected[0, a, b], projected[1, a, b], projected[2, a, b], 0
        for near_a in range(max(a - 3, 0), min(a + 4, n)):
            for near_b in range(max(b - 3, 0), min(b + 4, n)):
                row[7] += projected[1, near_a, near_b] / 7
        inward = outward = 0
        while (
            inward < 8 and b - a - 2 * inward > MIN_SPAN + 1 and CAN_PAIR[bases[a + inward + 1], bases[b - inward - 1]]
        ):
            inward += 1
        while outward < min(8, a, n - 1 - b) and CAN_PAIR[bases[a - outward - 1], bases[b + outward + 1]]:
            outward += 1
        row[10], row[11], row[12] = inward / 4, outward / 4, CAN_PAIR[bases[a], bases[b]]
        row[13], row[14], row[15] = np.log(min(b - a, 500)) / 3 - 1, (b - a) / n, 1 / (b - a - 2)
    return features


def _support(hits: Hits, lead: float, length: int, is_complete: NDArray[np.bool_]) -> NDArray[np.float32]:
    if not len(hits.scores):
        return np.zeros(SUPPORT_FEATURES, np.float32)
    best, of_complete = hits.scores[0], hits.scores[is_complete].max(initial=0)
    return np.array(
        [
            best / length,
            np.arcsinh(best / 50),
            2 * lead / length,
            np.arcsinh(lead / 20),
            of_complete / length,
            is_complete[0],
        ],
        np.float32,
    )


def find_candidates(
    sequence: str, loops: LoopEvidence, library: ProfileLibrary, take_all: bool, hidden: Collection[str] = ()
) -> Candidates:
    """`hidden` names families whose profiles are passed over."""
    bases, length = encode(sequence), len(sequence)
    hits, lead = search(bases, loops.first, library, hidden)
    is_complete = library.is_complete[hits.profiles]
    gaps = hits.scores - hits.scores[:1]
    weights = np.exp(gaps / np.array(_SHARPNESS)[:, None])
    weights[2] *= is_complete
    # Complete profiles speak only if they are nearly as good as the best.
    weights /= weights.sum(axis=1, keepdims=True) + np.array([[1e-9], [1e-9], [0.02]])
    projected, free = _project(hits, weights)
    i, j = (
        index.astype(np.int32) for index in np.nonzero(_select(bases, loops.first, loops.second, projected, take_all))
    )

    places, fitting = np.arange(length), weights[1].astype(np.float32)
    of_bases = [
        loops.first.sum(axis=1),
        loops.first.sum(axis=0),
        loops.second.sum(axis=1) + loops.second.sum(axis=0),
        *free,
    ]
    of_bases += [projected[1].sum(axis=1), projected[1].sum(axis=0), fitting @ ~np.isnan(hits.shares)]
    of_bases += [fitting @ hits.matches, np.exp(-places / 8), np.exp(-places[::-1] / 8)]
    of_bases.append(np.full(length, np.log(min(length, 512) / 100)))
    return Candidates(
        bases,
        i,
        j,
        _describe_pairs(bases, loops.first, loops.second, projected, i, j).astype(np.float16),
        np.array(of_bases, np.float16).T,
        _support(hits, lead, length, is_complete),
        library.families[hits.profiles[0]] if len(hits.profiles) else "",
        float(hits.scores[0]) if len(hits.profiles) else 0.0,
    )


def supporting_family(candidates: Candidates) -> str:
    """The best profile's family, or "" if it fits no better than a stranger's would."""
    return (
        candidates.family if candidates.score >= _CHANCE_SCORE + _CHANCE_SCORE_PER_BASE * len(candidates.bases) else ""
    )
