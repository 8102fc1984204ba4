"""Approximate alignment scores of one RNA against hundreds of profiles, to choose the few that are worth aligning.

Profiles lie side by side in 16-bit lanes, so one vector instruction advances many alignments.
"""

import numpy as np
from numpy import int16
from numpy import uint64 as at
from numpy.typing import NDArray

from stemloop.formats.alphabet import Bases
from stemloop.predictors.homology.alignment import (
    END_GAP,
    GAP_EXTENSION,
    STATE_BY_CHANCE,
    STATE_SCORE,
    Columns,
)
from stemloop.runtime.jit import inlined, kernel

LANES = 64  # profiles scored side by side
# Rows of a column's table, after one for each base.
_OPENS = 5
_CLOSES = 6
_GAP = 7
_BAND = 0.2  # of the RNA's length, to either side of the diagonals through the corners


@inlined
def _load_column(table: NDArray[np.int16], columns: Columns, starts: NDArray, lengths: NDArray, column: int) -> None:
    """Fill `table` [row, lane] with the scores of one column of each lane's profile.

    Each base aligned also earns back its end gap, so that end gaps are free and a finished lane can idle.
    """
    for lane in range(len(starts)):
        if column >= lengths[lane]:
            table[:_GAP, lane] = 0
            continue
        place = starts[lane] + column
        opens, closes = np.int64(columns.state[0, place]), np.int64(columns.state[1, place])
        free = 16 - opens - closes
        level = 2 * END_GAP + (STATE_SCORE * (free - round(16 * STATE_BY_CHANCE)) >> 4)
        for base in range(4):
            table[base, lane] = level + columns.emission[base, place]
        table[4, lane] = level
        table[_OPENS, lane], table[_CLOSES, lane] = opens - free, closes - free
        table[_GAP, lane] = columns.gap[0, place] - END_GAP


@kernel
def screen(
    bases: Bases, states: NDArray[np.float64], columns: Columns, starts: NDArray, lengths: NDArray
) -> NDArray[np.float64]:
    """[profile]: the scores of the profiles with those `starts` and `lengths`, which should be in order of length.

    `states` is [0 or 1, base], and scores are in whole units, as for `align`.
    """
    n = len(bases)
    scores = np.empty(len(starts))
    weights = (STATE_SCORE * states + 0.5).astype(int16)
    extension = int16(GAP_EXTENSION - END_GAP)
    for first in range(0, len(starts), LANES):
        own_starts, own_lengths = starts[first : first + LANES], lengths[first : first + LANES]
        table = np.zeros((8, LANES), int16)
        carried = np.zeros((4, LANES), int16)
        best, deleting = np.zeros((n + 1, LANES), int16), np.zeros((n + 1, LANES), int16)
        diagonal, above, inserting, top = carried[0], carried[1], carried[2], carried[3]
        before = int(_BAND * n) + 8 + max(own_lengths[-1] - n, 0)
        after = int(_BAND * n) + 8 + max(n - own_lengths[0], 0)
        for column in range(own_lengths[-1]):
            _load_column(table, columns, own_starts, own_lengths, column)
            low = min(max(column - before, 0), n)
            diagonal[:] = best[low]
            above[:] = 0
            inserting[:] = 0
            for i in range(at(low), at(min(column + after, n))):
                base = at(bases[i])
                row = i + at(1)
                if_opens, if_closes = weights[0, i], weights[1, i]
                for lane in range(at(LANES)):
                    agreement = int16(if_opens * table[_OPENS, lane] + if_closes * table[_CLOSES, lane]) >> int16(4)
                    matched = int16(diagonal[lane] + table[base, lane] + agreement)
                    left = best[row, lane]
                    gap = table[_GAP, lane]
                    deleted = max(int16(deleting[row, lane] - extension), int16(left - gap))
                    inserted = max(int16(inserting[lane] - extension), int16(above[lane] - gap))
                    deleting[row, lane] = deleted
                    inserting[lane] = inserted
                    diagonal[lane] = left
                    best[row, lane] = above[lane] = max(matched, deleted, inserted)
            for lane in range(LANES):
                top[lane] = max(top[lane], best[n, lane])
        for last_column in best:
            for lane in range(LANES):
                top[lane] = max(top[lane], last_column[lane])
        scores[first : first + LANES] = (top[: len(own_starts)] - END_GAP * (n + own_lengths)) / 10
    return scores
