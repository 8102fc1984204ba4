"""Aligning an RNA to a profile, by sequence and by which way each base pairs.

Scores are integers, in tenths, so that the traceback can compare them exactly.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as at
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, Bases
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.runtime.jit import kernel

UNALIGNED = -1
GAP_OPENING = 60  # the cost of a gap's first base; a profile lowers it where its members have gaps
GAP_EXTENSION = 6  # of each further base
END_GAP = 3  # of each base that overhangs an end
STATE_SCORE = 14  # for a base that opens a pair, closes one or is unpaired as its column is
STATE_BY_CHANCE = 0.4  # agreement of states below this scores less than nothing
_IMPOSSIBLE = -(10**8)  # far below any score, and far from overflowing 32 bits
_AFFINITY_SCORE = 30  # in realigning, for a base that is certain to pair with the one in the partner column
_PAIR_SCORE = 8  # gained there if the two can pair, and lost if not
_REACH = 12  # how many places realigning may move a base
_SLIP = 5  # how many bases to either side of its partner count towards its affinity
_SLIP_COST = 0.08  # the share of the affinity lost for each base of that distance

# Between two bases: the same, a transition, or a transversion. N scores nothing.
SUBSTITUTION = np.zeros((5, 4))
SUBSTITUTION[:4] = np.select([np.eye(4) > 0, np.roll(np.eye(4), 2, axis=0) > 0], [20, -6], -16)


class Columns(NamedTuple):
    """The columns of any number of profiles, end to end."""

    emission: NDArray[np.int8]  # [base, column]
    state: NDArray[np.uint8]  # [0 or 1, column]: the 16ths of members that open, and that close, a pair here
    gap: NDArray[np.uint8]  # [0 or 1, column]: the cost of opening a deletion of it, and an insertion after it


def states_of(structure: PairTable | None) -> NDArray[np.float64]:
    """[0 or 1, base]: whether it opens, and whether it closes, a pair."""
    assert structure is not None
    opens = structure > np.arange(len(structure))
    return np.array([opens, (structure != UNPAIRED) & ~opens], np.float64)


def columns_of(bases: Bases, structure: PairTable) -> Columns:
    """One RNA as a profile."""
    emission = np.ascontiguousarray(SUBSTITUTION[bases].T, np.int8)
    return Columns(
        emission, (16 * states_of(structure)).astype(np.uint8), np.full((2, len(bases)), GAP_OPENING, np.uint8)
    )


@kernel
def _align(
    bases: Bases, states: NDArray[np.float64], columns: Columns, start: int, bonus: NDArray[np.int16], band: NDArray
) -> tuple[float, NDArray[np.int32]]:
    """Gotoh's alignment within a band, with arguments and results as for `align`.

    `bonus` is [base, column]. Base i stays within the columns [band[0, i], band[1, i]), which never move left.
    """
    n, m = bonus.shape
    emission = np.zeros((5, m), np.int32)
    by_column = np.empty((4, m), np.int32)
    emission[:4] = columns.emission[:, start : start + m]
    by_column[:2] = columns.state[:, start : start + m]
    by_column[2:] = columns.gap[:, start : start + m]
    matrices = np.empty((3, n + 1, m + 1), np.int32)
    best, inserting, matched = matrices[0], matrices[1], matrices[2]
    best[0] = -END_GAP * np.arange(m + 1)
    inserting[0] = _IMPOSSIBLE
    best[1:, m] = best[n] = _IMPOSSIBLE
    for i in range(at(n)):
        free = 1 - states[0, i] - states[1, i]
        level = np.int32(16 * STATE_SCORE * (free - STATE_BY_CHANCE))
        if_opens = np.int32(STATE_SCORE * (states[0, i] - free))
        if_closes = np.int32(STATE_SCORE * (states[1, i] - free))
        base = at(bases[i])
        row = i + at(1)
        low, high = at(band[0, i]), at(band[1, i])
        for j in range(at(band[1, i - at(1)]) if i else high, high):
            best[i, j + at(1)] = inserting[i, j + at(1)] = _IMPOSSIBLE
        for j in range(low, high):
            agreement = np.int32(level + if_opens * by_column[0, j] + if_closes * by_column[1, j]) >> np.int32(4)
            matched[row, j + at(1)] = best[i, j] + emission[base, j] + agreement + bonus[i, j]
        for j in range(low + at(1), high + at(1)):
            inserting[row, j] = max(
                np.int32(inserting[i, j] - GAP_EXTENSION), np.int32(best[i, j] - by_column[3, j - at(1)])
            )
        best[row, low] = left = _IMPOSSIBLE if low else -END_GAP * np.int64(row)
        deleting = np.int64(_IMPOSSIBLE)
        for j in range(low + at(1), high + at(1)):
            deleting = max(deleting - GAP_EXTENSION, left - by_column[2, j - at(1)])
            left = np.int64(max(matched[row, j], inserting[row, j]))
            best[row, j] = max(left, deleting)

    last_column = best[:, m] - END_GAP * np.arange(n, -1, -1)
    last_row = best[n] - END_GAP * np.arange(m, -1, -1)
    score = max(last_column.max(), last_row.max())
    base_of = np.full(m, UNALIGNED, np.int32)
    y, x = (last_column.argmax(), m) if last_column.max() == score else (n, last_row.argmax())
    value = best[y, x]
    while y > 0 and x > 0:
        if value == matched[y, x]:
            y, x = y - 1, x - 1
            base_of[x] = y
            value = best[y, x]
        elif value == inserting[y, x]:
            while inserting[y, x] != best[y - 1, x] - by_column[3, x - 1]:
                y -= 1
            y -= 1
            value = best[y, x]
        else:
            end = x
            x -= 1
            while (
                x > 0 and max(matched[y, x], inserting[y, x]) - by_column[2, x] - GAP_EXTENSION * (end - x - 1) != value
            ):
                x -= 1
            value = max(matched[y, x], inserting[y, x])
    for column, place in enumerate(base_of):
        if place != UNALIGNED:
            score -= bonus[place, column]
    return score / 10, base_of


@kernel
def align(
    bases: Bases, states: NDArray[np.float64], columns: Columns, start: int, stop: int
) -> tuple[float, NDArray[np.int32]]:
    """The best affine alignment to columns [start, stop), with cheap end gaps.

    `states` is [0 or 1, base]: the probability that a base opens, and that it closes, a pair.
    Returns the score, in whole units, and [column]: the place of the base aligned there, or UNALIGNED.
    """
    band = np.zeros((2, len(bases)), np.int64)
    band[1] = stop - start
    return _align(bases, states, columns, start, np.zeros((len(bases), stop - start), np.int16), band)


@kernel
def realign(
    bases: Bases,
    states: NDArray[np.float64],
    affinity: NDArray[np.float32],
    columns: Columns,
    start: int,
    partner: NDArray[np.int16],
    share: NDArray[np.uint8],
    base_of: NDArray[np.int32],
) -> tuple[float, NDArray[np.int32]]:
    """Improve an alignment, which saw each strand of a helix alone, by drawing strands into register.

    A base gains in a paired column if it can pair with the base in the partner column, and by its `affinity`
    ([base, base], from 0 to 1) for the bases around that one. The score leaves those gains out.
    `partner`, `share` (in 16ths) and the earlier alignment `base_of` are [column]. Returns what `align` does.
    """
    n, m = len(bases), len(base_of)
    near = base_of.astype(np.int64)
    first = int(np.argmax(base_of != UNALIGNED))
    near[:first] = np.maximum(base_of[first] - np.arange(first, 0, -1), 0)
    for column in range(max(first, 1), m):
        near[column] = max(near[column], near[column - 1])
    bonus = np.zeros((n, m), np.int16)
    pull = np.empty(2 * _REACH + 1, np.float32)
    for column in range(m):
        if partner[column] == UNPAIRED:
            continue
        facing = near[partner[column]]
        low, high = max(near[column] - _REACH, 0), min(near[column] + _REACH + 1, n)
        pull[:] = 0
        for j in range(max(facing - _SLIP, 0), min(facing + _SLIP + 1, n)):
            closeness = np.float32(1 - _SLIP_COST * abs(j - facing))
            row = affinity[j, low:high]
            for k in range(len(row)):
                pull[k] = max(pull[k], closeness * row[k])
        for i in range(low, high):
            fit = _PAIR_SCORE if CAN_PAIR[bases[i], bases[facing]] else -_PAIR_SCORE
            bonus[i, column] = share[column] / 16 * (_AFFINITY_SCORE * pull[i - low] + fit)
    places = np.arange(n)
    band = np.stack((np.searchsorted(near, places - _REACH) - 1, np.searchsorted(near, places + _REACH + 1) + 1))
    return _align(bases, states, columns, start, bonus, np.clip(band, 0, m))
