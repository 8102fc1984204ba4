"""The two quick stages of the search, which pick the places that are worth a full alignment.

The first scores every diagonal of the sequence against all the models at once, without gaps, like HMMER's SSV filter.
The second aligns with gaps in a narrow band around each diagonal that passed.
"""

import numpy as np
from numpy import int8, int16
from numpy.typing import NDArray

from stemloop.families.models import UNITS_PER_BIT, ModelArrays, Move
from stemloop.families.vectors import (
    BYTE_LANES,
    WORD_LANES,
    add,
    add_saturating,
    any_greater,
    load,
    maximum,
    repeated,
    shifted,
    store,
    subtract,
    where_greater,
)
from stemloop.formats.alphabet import Bases
from stemloop.runtime.jit import kernel

BAND = WORD_LANES // 2  # bases to each side of a diagonal
_FLOOR = -128  # stands for a score of zero, so that saturation restarts a match that has gone below it
_WALL = -72  # in the columns between two models; two of them end any match
_WALL_WIDTH = 2
_ROWS_AT_ONCE = 2048  # so that the columns which a set of diagonals passes stay in the fastest cache
_ROWS_SHARED = 40  # by two such runs of rows, so that a match is not cut in two
_ROWS_PER_CHECK = 16
_COLUMNS_AROUND = 70  # to each side of an ungapped match, in the second stage
_MARGIN = _COLUMNS_AROUND + 2 * WORD_LANES
_OUTSIDE = 40 * UNITS_PER_BIT  # the background score beyond the sequence's ends


def ungapped_table(emission: NDArray[np.int8], starts: NDArray[np.int64]) -> NDArray[np.int8]:
    """[base, column]: the emissions in half the models' units, with walls around each model."""
    table = np.full((4, starts[-1] + _WALL_WIDTH * len(starts) + 4 * BYTE_LANES), _WALL, np.int8)
    halved = np.clip((emission + np.arange(starts[-1]) % 2) >> 1, -48, 48)  # rounded up and down in turn
    table[
        :, 2 * BYTE_LANES + np.arange(starts[-1]) + np.repeat(_WALL_WIDTH * np.arange(len(starts) - 1), np.diff(starts))
    ] = halved
    return table


@kernel
def _ungapped_matches(
    bases: Bases, background: NDArray[np.int16], table: NDArray[np.int8], least: int
) -> list[tuple[int, int]]:
    """Where a match without gaps scores above `least`: a place near its end in the sequence and in the table."""
    n, width = len(bases), table.shape[1]
    cells = table.ravel()
    rows = (bases & 3).astype(np.int64) * width + np.arange(n)
    chance = ((background + np.arange(n) % 2) >> 1).astype(np.int8)
    floor, limit = repeated(int8(_FLOOR)), repeated(int8(_FLOOR + least // 2))
    lanes = np.empty(BYTE_LANES, np.int8)
    found = [(0, 0)][:0]
    for first in range(0, n, _ROWS_AT_ONCE):
        top, bottom = max(first - _ROWS_SHARED, 0), min(first + _ROWS_AT_ONCE, n)
        for diagonal in range(BYTE_LANES - bottom, width - BYTE_LANES - top, BYTE_LANES):  # column minus row
            scores = floor
            last = min(bottom, width - BYTE_LANES - diagonal)
            for start in range(max(top, -diagonal), last, _ROWS_PER_CHECK):
                best, stop = floor, min(start + _ROWS_PER_CHECK, last)
                for i in range(np.uint64(start), np.uint64(stop)):
                    scores = add_saturating(scores, subtract(load(cells, rows[i] + diagonal), repeated(chance[i])))
                    best = maximum(best, scores)
                if any_greater(best, limit):
                    scores = where_greater(best, limit, floor, scores)
                    store(lanes, best)
                    for lane in range(BYTE_LANES):
                        if lanes[lane] > _FLOOR + least // 2:
                            found.append((start, start + diagonal + lane))
    return found


@kernel
def _gapped_match(
    bases: NDArray[np.int16],
    background: NDArray[np.int16],
    models: ModelArrays,
    first: int,
    stop: int,
    origin: int,
    lanes: NDArray,
) -> tuple[int, int, int]:
    """The best local alignment to the columns [first, stop): its score, and its last base and column.

    At column j, the band holds the bases from `origin` + j on. `lanes` is scratch space.
    """
    zero, one, two = repeated(int16(0)), repeated(int16(1)), repeated(int16(2))
    scores = deleting = best = best_column = zero
    for j in range(first, stop):
        letters = load(bases, origin + j)
        a_or_c = where_greater(
            letters, zero, repeated(int16(models.emission[1, j])), repeated(int16(models.emission[0, j]))
        )
        g_or_u = where_greater(
            letters, two, repeated(int16(models.emission[3, j])), repeated(int16(models.emission[2, j]))
        )
        gain = subtract(where_greater(letters, one, g_or_u, a_or_c), load(background, origin + j))
        matched = maximum(add(scores, gain), zero)
        best_column = where_greater(matched, best, repeated(int16(j - first)), best_column)
        best = maximum(best, matched)
        extension = repeated(int16(models.costs[Move.EXTEND_INSERTION, j]))
        inserting = shifted(subtract(matched, repeated(int16(models.costs[Move.OPEN_INSERTION, j]))), 1)
        inserting = maximum(inserting, subtract(shifted(inserting, 1), extension))
        extension = add(extension, extension)
        inserting = maximum(inserting, subtract(shifted(inserting, 2), extension))
        extension = add(extension, extension)
        inserting = maximum(inserting, subtract(shifted(inserting, 4), extension))
        inserting = maximum(inserting, subtract(shifted(inserting, 8), add(extension, extension)))
        scores = maximum(
            maximum(subtract(matched, repeated(int16(models.costs[Move.MATCH, j]))), zero),
            maximum(inserting, subtract(deleting, repeated(int16(models.costs[Move.CLOSE_DELETION, j])))),
        )
        opened = subtract(matched, repeated(int16(models.costs[Move.OPEN_DELETION, j])))
        deleting = shifted(
            maximum(opened, subtract(deleting, repeated(int16(models.costs[Move.EXTEND_DELETION, j])))), -1
        )
    store(lanes, best)
    lane = lanes.argmax()
    score = lanes[lane]
    store(lanes, best_column)
    column = first + lanes[lane]
    return score, origin + column + lane, column


@kernel
def find_anchors(
    bases: Bases,
    background: NDArray[np.int16],
    models: ModelArrays,
    table: NDArray[np.int8],
    least_ungapped: int,
    least_gapped: int,
) -> NDArray[np.int64]:
    """[match, 4]: the model, the score, and a base and the column within the model that it aligns to."""
    n = len(bases)
    letters = np.zeros(n + 2 * _MARGIN, np.int16)
    chance = np.full(n + 2 * _MARGIN, _OUTSIDE, np.int16)
    letters[_MARGIN : _MARGIN + n] = bases & 3
    chance[_MARGIN : _MARGIN + n] = background
    starts = models.starts
    starts_in_table = starts + 2 * BYTE_LANES + _WALL_WIDTH * np.arange(len(starts))
    lanes = np.empty(WORD_LANES, np.int16)
    anchors = [(0, 0, 0, 0)][:0]
    for row, place in _ungapped_matches(bases, background, table, least_ungapped):
        # A match ends within the rows of one check, but never in the first few columns of a model.
        model = min(
            max(np.searchsorted(starts_in_table, place + _ROWS_PER_CHECK // 2, "right") - 1, 0), len(starts) - 2
        )
        column = starts[model] + place - starts_in_table[model]
        first = max(column - min(_COLUMNS_AROUND, row + BAND), starts[model])
        stop = min(column + min(_COLUMNS_AROUND, n - row + BAND), starts[model + 1])
        score, base, last = _gapped_match(letters, chance, models, first, stop, _MARGIN + row - column - BAND, lanes)
        if score >= least_gapped:
            anchors.append((model, score, base - _MARGIN, last - starts[model]))
    table_of_anchors = np.empty((len(anchors), 4), np.int64)
    for k, anchor in enumerate(anchors):
        table_of_anchors[k] = anchor
    return table_of_anchors
