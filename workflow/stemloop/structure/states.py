"""The few states of an ensemble that really differ.

The samples are split in two wherever whole helices are in most of one part and in few of the other. Frayed ends,
slipped strands and small hairpins that come and go make no state. A few samples tell the states apart but give rough
shares, so the shares are those that best reproduce the pair probabilities of the helices that differ.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import PairTable
from stemloop.structure.helices import Helix, helices_of
from stemloop.structure.pairs import to_dotbracket
from stemloop.structure.probabilities import PairProbabilities

MOST_STATES = 4
_LONGEST = 50_000  # bases; a longer RNA has too many independent parts to have states as a whole
_MOST_SAMPLES = 1000  # more would change nothing
_LEAST_SHARE = 0.1  # of the samples, in a state
_FEWEST_SAMPLES = 2
_LEAST_CONTRAST = 0.6  # between two states, in the share of samples that have a pair
_LEAST_CHI_SQUARE = 11  # of a pair against a split, so that a few samples agree by more than chance
_FEW_PAIRS = 100  # that vary; among more, some agree by chance, and χ² must be higher
_SHORTEST_HELIX = 3  # pairs
_SLIP = 3  # bases by which a strand may move and still be in the same helix
# Two states differ in this share of the pairs that both hold, within these bounds.
_DIFFERING_SHARE, _DIFFERING_PAIRS = 0.35, (7, 20)
_SEEDS = 24  # pairs whose presence is tried as a split

Held = NDArray[np.float32]  # [sample, pair]: 1 if the sample has it


@dataclass(frozen=True)
class State:
    share: float
    samples: int
    structure: str  # the most typical of its samples
    helices: list[Helix]  # those that set it apart from another state
    partners: PairTable = field(repr=False, compare=False)


def _differing(one: NDArray, other: NDArray, i: NDArray, j: NDArray) -> list[Helix]:
    """The helices that the first group of samples has and the second lacks, from each pair's share in both."""
    own = one - other >= _LEAST_CONTRAST
    found = []
    for helix in helices_of(i[own], j[own], _SHORTEST_HELIX):
        is_slipped = (
            (np.abs(i + j + 2 - helix.first - helix.last) <= _SLIP)
            & (i + 1 >= helix.first)
            & (i + 1 < helix.first + helix.pairs)
        )
        if other[is_slipped].sum() < _LEAST_CONTRAST * helix.pairs:
            found.append(helix)
    return found


def _best_split(held: Held, i: NDArray, j: NDArray, fewest: int) -> tuple[int, NDArray[np.bool_]]:
    """How many pairs differ between the two parts that differ most, and the samples of one. 0 if none differ enough."""
    count, totals = len(held), held.sum(axis=0)
    needed = np.clip(_DIFFERING_SHARE * 2 * totals.sum() / count, *_DIFFERING_PAIRS)
    varying = np.flatnonzero((totals >= fewest) & (totals <= count - fewest))
    best = 0, np.zeros(count, np.bool_)
    if len(varying) < needed:
        return best
    least_chi_square = _LEAST_CHI_SQUARE + 2 * np.log(max(len(varying) / _FEW_PAIRS, 1))
    centred = held[:, varying] - totals[varying] / count
    likeness = centred @ centred.T
    spread = ((likeness @ centred) * centred).sum(axis=0) / (centred**2).sum(axis=0)
    sides = (centred[:, np.argsort(-spread, kind="stable")[:_SEEDS]] > 0).astype(np.float32)
    for _ in range(2):  # each sample moves to the nearer of the two means
        sizes = sides.sum(axis=0).clip(1, count - 1)
        along = likeness @ (sides / sizes - (1 - sides) / (count - sizes))
        middle = ((along * sides).sum(axis=0) / sizes + (along * (1 - sides)).sum(axis=0) / (count - sizes)) / 2
        sides = (along > middle).astype(np.float32)
    for side in {own.tobytes(): own for own in (sides != sides[0]).T}.values():
        if not fewest <= (size := side.sum()) <= count - fewest:
            continue
        one, other, mean = held[side].mean(axis=0), held[~side].mean(axis=0), totals / count
        is_sure = (one - other) ** 2 * size * (count - size) / count >= least_chi_square * mean * (1 - mean)
        if (is_sure & (np.abs(one - other) >= _LEAST_CONTRAST)).sum() < needed:
            continue
        one, other = np.where(is_sure, one, mean), np.where(is_sure, other, mean)
        pairs = sum(helix.pairs for helix in _differing(one, other, i, j) + _differing(other, one, i, j))
        if pairs >= needed and pairs > best[0]:
            best = pairs, side
    return best


def _shares(within: NDArray, counted: NDArray, chances: NDArray) -> NDArray[np.float64]:
    """`within` is [state, pair], and `chances` the pairs' probabilities. The counted shares are a weak prior."""
    differs = np.ptp(within, axis=0) >= _LEAST_CONTRAST
    contrasts = (within[:, differs] - within[:, differs].mean(axis=0)).astype(np.float64)
    misfit = chances[differs] - counted @ within[:, differs]
    shares = counted + np.linalg.solve(contrasts @ contrasts.T + 0.1 * np.eye(len(within)), contrasts @ misfit)
    return (shares := shares.clip(min=0.01)) / shares.sum()


def find_states(samples: NDArray[np.int32], pairs: PairProbabilities, predicted: PairTable) -> list[State]:
    """Commonest first, and none without samples. A single state has the `predicted` structure."""
    if not len(samples) or samples.shape[1] > _LONGEST:
        return []
    used, length = samples[:_MOST_SAMPLES], samples.shape[1]
    rows, opening = np.nonzero(used > np.arange(length))
    keys, columns, totals = np.unique(opening * length + used[rows, opening], return_inverse=True, return_counts=True)
    fewest = max(round(_LEAST_SHARE * len(used)), _FEWEST_SAMPLES)
    is_common = totals > fewest / 2
    held = np.zeros((len(used), is_common.sum()), np.float32)
    held[rows[is_common[columns]], (np.cumsum(is_common) - 1)[columns[is_common[columns]]]] = 1
    i, j = np.divmod(keys[is_common], length)

    groups = [np.arange(len(used))]
    splits = [_best_split(held, i, j, fewest)]
    while len(groups) < MOST_STATES and splits[best := int(np.argmax([size for size, _ in splits]))][0]:
        group, (_, side) = groups.pop(best), splits.pop(best)
        groups += [group[side], group[~side]]
        splits += [_best_split(held[part], i, j, fewest) for part in groups[-2:]]
    if len(groups) == 1:
        return [State(1.0, len(used), to_dotbracket(predicted), [], predicted)]

    within = np.array([held[group].mean(axis=0) for group in groups])
    known = dict(zip((pairs.i.astype(np.int64) * length + pairs.j).tolist(), pairs.p.tolist(), strict=True))
    chances = np.array([known.get(key, 0.0) for key in keys[is_common].tolist()])
    shares = _shares(within, np.array([len(group) for group in groups]) / len(used), chances)
    states = []
    for share, group, own in zip(shares.tolist(), groups, within, strict=True):
        partners = used[group[np.argmax(2 * held[group] @ own - np.bincount(rows, minlength=len(used))[group])]]
        helices = _differing(own, within.min(axis=0), i, j)
        states.append(State(share, len(group), to_dotbracket(partners), helices, partners))
    return sorted(states, key=lambda state: -state.share)
