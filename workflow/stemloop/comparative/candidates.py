"""The pairs that the consensus network chooses among, and what a member's relatives say of each.

The stored network was trained on these features, so any change to them needs new training.
"""

import numpy as np
from numpy.typing import NDArray

from stemloop.comparative.members import Member, likely
from stemloop.comparative.sharing import Relatives
from stemloop.formats.alphabet import CAN_PAIR, UNKNOWN
from stemloop.predictors.loop.model import LoopModel
from stemloop.predictors.tvae.candidates import Candidates
from stemloop.runtime.jit import kernel
from stemloop.structure.pairs import MIN_SPAN
from stemloop.structure.probabilities import PairProbabilities

PAIR_FEATURES, BASE_FEATURES, SET_FEATURES = 21, 11, 3

_KEEP = 0.004  # a pair is a candidate if the mean of its own and its relatives' probability is above this
_KEEP_FURTHER = 0.04  # or if another source gives it this
_EXTEND = 0.15  # above this mean, so are the two pairs that would stack on it
_FLOOR = 1e-4
_LONGEST_SPAN = 500
_END_DECAY = 8  # bases
_ONE_HOT = np.eye(UNKNOWN + 1, UNKNOWN, dtype=np.float32)


def second_fold(member: Member, model: LoopModel) -> PairProbabilities:
    """Of the bases that its fold leaves free: where pseudoknots would be."""
    free, weights = member.pairs.unpaired, member.weights
    free = np.where(free > 0.3, free, 0)
    masked = weights._replace(
        opening=weights.opening * free, closing=weights.closing * free, unpaired=np.ones(len(free))
    )
    return likely(model.fold(member.bases, masked)[0].pairs)


@kernel
def _substitutions(
    bases: NDArray, seen: NDArray, weights: NDArray, covered: NDArray, i: NDArray, j: NDArray
) -> NDArray:
    """[5, pair]: the shares of relatives that keep a pair, change one base or both and still pair, or mismatch; and
    the variety of the pairs that they have. `seen` is [relative, base, letter]."""
    shares = np.zeros((5, len(i)))
    kinds = np.empty(16)
    for pair in range(len(i)):
        kinds[:] = 0
        total = 0.02
        for relative in range(len(weights)):
            total += weights[relative] * covered[i[pair], relative] * covered[j[pair], relative]
            for first in range(4):
                weight = weights[relative] * seen[relative, i[pair], first]
                for second in range(4):
                    kinds[4 * first + second] += weight * seen[relative, j[pair], second]
        paired = squares = 1e-9
        for kind in range(16):
            first, second, share = kind // 4, kind % 4, kinds[kind] / total
            if CAN_PAIR[first, second]:
                shares[int(first != bases[i[pair]]) + int(second != bases[j[pair]]), pair] += share
                paired, squares = paired + share, squares + share * share
            else:
                shares[3, pair] += share
        shares[4, pair] = paired - squares / paired
    return shares


def _selected(bases: NDArray, mean: PairProbabilities, further: list[PairProbabilities]) -> NDArray[np.int64]:
    """The candidates, as i * length + j in order."""
    n = len(bases)
    stacked = mean.select((mean.p > _EXTEND) & (mean.i > 0) & (mean.j < n - 1)), mean.select(mean.p > _EXTEND)
    parts = [mean.select(mean.p > _KEEP), *(pairs.select(pairs.p > _KEEP_FURTHER) for pairs in further)]
    keys = np.unique(np.concatenate([*map(_keys, parts), _keys(stacked[0]) - n + 1, _keys(stacked[1]) + n - 1]))
    i, j = np.divmod(keys, n)
    return keys[(j - i >= MIN_SPAN) & CAN_PAIR[bases[i], bases[j]]]


def _keys(pairs: PairProbabilities) -> NDArray[np.int64]:
    return pairs.i.astype(np.int64) * pairs.length + pairs.j


def _at(keys: NDArray[np.int64], pairs: PairProbabilities) -> NDArray[np.float64]:
    values, own = np.zeros(len(keys) + 1), _keys(pairs)
    places = np.searchsorted(keys, own)
    values[np.where(np.append(keys, -1)[places] == own, places, -1)] = pairs.p
    return values[:-1]


def describe(
    member: Member, second: PairProbabilities, relatives: Relatives, seconds: list[PairProbabilities]
) -> Candidates:
    """`second` and `seconds` are the second folds of the member and of its relatives."""
    bases, n, others = member.bases, len(member.bases), [relative.member for relative in relatives.each]
    shared = relatives.mean_pairs(member.pairs, [other.pairs for other in others])
    shared_alone = relatives.mean_pairs(member.alone, [other.alone for other in others])
    shared_second = relatives.mean_pairs(second, seconds)
    summed = PairProbabilities.summed(n, [member.pairs, shared])
    mean = PairProbabilities(n, summed.i, summed.j, summed.p / 2)
    keys = _selected(bases, mean, [member.alone, shared_alone, shared_second])
    i, j = (index.astype(np.int32) for index in np.divmod(keys, n))

    seen = relatives.carried([_ONE_HOT[other.bases] for other in others])
    weights, covered = relatives.weights, relatives.covered
    # TVAE starts from the second feature, the logarithm of the mean.
    of_pairs = [
        feature
        for pairs in (mean, member.pairs, shared, member.alone, shared_alone, second, shared_second)
        for values in [_at(keys, pairs)]
        for feature in (values, np.log(values + _FLOOR) / 5 + 1)
    ]
    of_pairs += [*(_substitutions(bases, seen, weights, covered, i, j) * np.array([1, 2, 3, 2, 2])[:, None])]
    of_pairs += [np.log(np.minimum(j - i, _LONGEST_SPAN)) / 3 - 1, 1 / (j - i - 2)]

    weight_by_base = covered @ weights + 0.02
    letters = np.einsum("r,rbl->bl", weights, seen) / weight_by_base[:, None]
    best_links = np.array([relative.correspondence.forward.p[:, 0] for relative in relatives.each])
    conservation, places = (letters * _ONE_HOT[bases]).sum(axis=1), np.arange(n)
    of_bases = [
        np.bincount(mean.i, mean.p, n),
        np.bincount(mean.j, mean.p, n),
        shared_alone.unpaired,
        shared_second.unpaired,
    ]
    of_bases += [conservation, letters.sum(axis=1), letters[:, 0], weights @ best_links / weight_by_base]
    of_bases += [
        weight_by_base / (weights.sum() + 0.02),
        np.exp(-places / _END_DECAY),
        np.exp(-places[::-1] / _END_DECAY),
    ]
    of_set = [np.log1p(3 * weights.sum()) / 2, conservation.mean(), np.log(min(n, _LONGEST_SPAN) / 100)]
    tables = np.array(of_pairs, np.float16).T, np.array(of_bases, np.float16).T, np.array(of_set, np.float32)
    return Candidates(bases, i, j, *tables, "", 0.0)
