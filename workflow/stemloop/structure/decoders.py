"""From pair probabilities to one structure."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import UNPAIRED, Constraint, PairTable
from stemloop.runtime.jit import kernel
from stemloop.structure.knots import open_strained_pairs
from stemloop.structure.pairs import best_nested
from stemloop.structure.probabilities import PairProbabilities

# Outweighs any sum of ordinary gains nearby, so a base that must pair does whenever it can.
_REQUIRED_GAIN = 1e4
# An RNA's own threshold; both values were chosen on validation data.
_SHARE_OF_F1 = 0.425  # times the best expected F1
_LOWEST_THRESHOLD = 0.15  # a pair probability
_LEAST_CROSSING = 0.85
_LEAST_IF_LONE = 0.7  # a pair probability; tRNA and other well-known folds do have lone pairs


@kernel
def _pair_greedily(length: int, i: NDArray[np.int32], j: NDArray[np.int32]) -> PairTable:
    """[base]: the partners after taking, in order, each pair (i, j) whose bases are both still free."""
    partners = np.full(length, UNPAIRED, np.int32)
    for k in range(len(i)):
        if partners[i[k]] == UNPAIRED and partners[j[k]] == UNPAIRED:
            partners[i[k]], partners[j[k]] = j[k], i[k]
    return partners


def _adaptive_threshold(p: NDArray[np.float64]) -> float:
    """A pair raises the expected F1 if its probability is over half of that F1 (Lipton et al. 2014)."""
    best_first = np.sort(p)[::-1]
    expected_f1 = 2 * best_first.cumsum() / (np.arange(1, len(p) + 1) + p.sum())
    return max(_SHARE_OF_F1 * expected_f1.max(initial=0), _LOWEST_THRESHOLD)


@kernel
def _open_lone_pairs(partners: PairTable, is_doubtful: NDArray[np.bool_]) -> None:
    """In place. A pair is lone if no other stacks on it, even across a bulged base."""
    for i, j in enumerate(partners):
        if j > i and is_doubtful[i]:
            is_stacked = False
            for left, right in ((1, 1), (1, 2), (2, 1)):
                is_stacked |= partners[i + left] == j - right or (i >= left and partners[i - left] == j + right)
            if not is_stacked:
                partners[i] = partners[j] = UNPAIRED


def _with_likely_knots(pairs: PairProbabilities, threshold: float) -> PairTable:
    """Two helices that cross may each be likely because they are rivals, so crossing must be likely itself."""
    assert pairs.crossing is not None
    partners = best_nested(pairs.length, pairs.i, pairs.j, pairs.p - threshold)
    is_free = (partners[pairs.i] == UNPAIRED) & (partners[pairs.j] == UNPAIRED)
    knotted = pairs.select(is_free & (pairs.p * pairs.crossing > threshold) & (pairs.crossing > _LEAST_CROSSING))
    partners = np.maximum(partners, _pair_best_first(knotted))
    worth = pairs.sum_by_base(pairs.p * (partners[pairs.i] == pairs.j))
    if len(knotted.p):
        open_strained_pairs(partners, worth)
    _open_lone_pairs(partners, worth < _LEAST_IF_LONE)
    return partners


def _pair_best_first(pairs: PairProbabilities) -> PairTable:
    order = np.argsort(-pairs.p, kind="stable")
    return _pair_greedily(pairs.length, pairs.i[order], pairs.j[order])


def gha(pairs: PairProbabilities, phi: float | None) -> PairTable:
    """GHA-Pairing: take pairs by falling log-odds while that exceeds `phi`. Pairs may cross; a base has one partner.

    The background probability is 0.5, as in the authors' code, so its terms cancel. Without `phi`, the RNA gets a
    threshold of its own, which is lower the less sure its pairs are. If the pairs come with their chance of crossing,
    the best nested set is taken first, and then the pairs of knots that are likely and can form.
    """
    threshold = _adaptive_threshold(pairs.p) if phi is None else 1 / (1 + math.exp(-phi))
    candidates = pairs.select(pairs.p > threshold)
    return _pair_best_first(candidates) if pairs.crossing is None else _with_likely_knots(candidates, threshold)


def mea(pairs: PairProbabilities, gamma: float, required: NDArray[np.bool_] | None = None) -> PairTable:
    """The nested structure of maximum expected accuracy, in which a paired base counts `gamma` times."""
    lost = pairs.unpaired if required is None else pairs.unpaired - _REQUIRED_GAIN * required
    gain = 2 * gamma * pairs.p - lost[pairs.i] - lost[pairs.j]
    useful = gain > 0
    return best_nested(pairs.length, pairs.i[useful], pairs.j[useful], gain[useful])


@dataclass(frozen=True)
class Decoder:
    name: str  # "gha" or "mea"
    phi: float | None
    gamma: float

    def __call__(self, pairs: PairProbabilities, constraint: Constraint | None = None) -> PairTable:
        return self._decode(pairs, None if constraint is None else ~constraint.may_stay_unpaired)

    def each(
        self, pairs: PairProbabilities, rows: NDArray[np.float64], constraint: Constraint | None
    ) -> NDArray[np.int32]:
        """[row, base]: a structure for each row of other probabilities of the pairs. `phi` must be set.

        The rows are decoded end to end, as one long RNA, which costs a tenth of a call for each.
        """
        starts = np.arange(len(rows), dtype=np.int32) * pairs.length
        row, pair = np.nonzero(rows > (0 if constraint else 1 / (1 + math.exp(-(self.phi or 0)))))
        own = pairs.select(pair)
        joined = PairProbabilities(
            len(rows) * pairs.length, own.i + starts[row], own.j + starts[row], rows[row, pair], own.crossing
        )
        required = None if constraint is None else np.tile(~constraint.may_stay_unpaired, len(rows))
        partners = self._decode(joined, required).reshape(len(rows), pairs.length)
        return np.where(partners == UNPAIRED, UNPAIRED, partners - starts[:, None])

    def _decode(self, pairs: PairProbabilities, required: NDArray[np.bool_] | None) -> PairTable:
        if self.name == "mea":
            return mea(pairs, self.gamma, required)
        if required is None:
            return gha(pairs, self.phi)
        # A greedy pass can strand a base that must pair, so those bases get their partners first.
        settled = mea(pairs, self.gamma, required)
        settled[~(required | required[settled])] = UNPAIRED
        taken = settled != UNPAIRED
        return np.where(taken, settled, gha(pairs.select(~(taken[pairs.i] | taken[pairs.j])), self.phi))
