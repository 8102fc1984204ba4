"""Aligning an RNA to a profile, by sequence and by which way each base pairs.

Scores are integers, in tenths, so that the traceback can compare them exactly.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as at
from numpy.typing import NDArray

from stemloop.formats.alphabet import Bases
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.jit import kernel

UNALIGNED = -1
GAP_OPENING = 60
_GAP_EXTENSION, _END_GAP = 6, 3
_STATE_SCORE, _STATE_BY_CHANCE = 14, 0.4
_IMPOSSIBLE = -(10**8)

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
def align(
    bases: Bases, states: NDArray[np.float64], columns: Columns, start: int, stop: int
) -> tuple[float, NDArray[np.int32]]:
    """The best affine alignment to columns [start, stop), with cheap end gaps: its score, and each column's base."""
    n, m = len(bases), stop - start
    emission, by_column = np.zeros((5, m), np.int32), np.empty((4, m), np.int32)
    emission[:4] = columns.emission[:, start:stop]
    by_column[:2], by_column[2:] = columns.state[:, start:stop], columns.gap[:, start:stop]
    matrices = np.empty((3, n + 1, m + 1), np.int32)
    best, inserting, matched = matrices[0], matrices[1], matrices[2]
    best[0], inserting[0] = -_END_GAP * np.arange(m + 1), _IMPOSSIBLE
    for i in range(at(n)):
        free = 1 - states[0, i] - states[1, i]
        level = np.int32(16 * _STATE_SCORE * (free - _STATE_BY_CHANCE))
        if_opens, if_closes = (
            np.int32(_STATE_SCORE * (states[0, i] - free)),
            np.int32(_STATE_SCORE * (states[1, i] - free)),
        )
        base, row = at(bases[i]), i + at(1)
        for j in range(at(m)):
            agreement = np.int32(level + if_opens * by_column[0, j] + if_closes * by_column[1, j]) >> np.int32(4)
            matched[row, j + at(1)] = best[i, j] + emission[base, j] + agreement
        for j in range(at(1), at(m + 1)):
            inserting[row, j] = max(
                np.int32(inserting[i, j] - _GAP_EXTENSION), np.int32(best[i, j] - by_column[3, j - at(1)])
            )
        best[row, 0] = left = -_END_GAP * np.int64(row)
        deleting = np.int64(_IMPOSSIBLE)
        for j in range(at(1), at(m + 1)):
            deleting = max(deleting - _GAP_EXTENSION, left - by_column[2, j - at(1)])
            left = np.int64(max(matched[row, j], inserting[row, j]))
            best[row, j] = max(left, deleting)

    last_column, last_row = best[:, m] - _END_GAP * np.arange(n, -1, -1), best[n] - _END_GAP * np.arange(m, -1, -1)
    score = max(last_column.max(), last_row.max())
    base_of = np.full(m, UNALIGNED, np.int32)
    y, x = (last_column.argmax(), m) if last_column.max() == score else (n, last_row.argmax())
    value = best[y, x]
    while y > 0 and x > 0:
        if value == matched[y, x]:
            y, x = y - 1, x - 1
            base_of[x], value = y, best[y, x]
        elif value == inserting[y, x]:
            while inserting[y, x] != best[y - 1, x] - by_column[3, x - 1]:
                y -= 1
            y -= 1
            value = best[y, x]
        else:
            end, x = x, x - 1
            while (
                x > 0
                and max(matched[y, x], inserting[y, x]) - by_column[2, x] - _GAP_EXTENSION * (end - x - 1) != value
            ):
                x -= 1
            value = max(matched[y, x], inserting[y, x])
    return score / 10, base_of
