"""The last stage of the search: a model's best alignment through an anchor, scored with the family's base pairs."""

from typing import NamedTuple

import numpy as np
from numpy import int32
from numpy import uint64 as at
from numpy.typing import NDArray

from stemloop.families.filters import BAND
from stemloop.families.models import UNITS_PER_BIT, ModelArrays, Move
from stemloop.formats.alphabet import UNKNOWN, Bases
from stemloop.runtime.jit import kernel

_IMPOSSIBLE = -(10**8)
_UNKNOWN_SCORE = -UNITS_PER_BIT // 4
# A match that starts or ends inside a model costs log2 of its length, for the choice of the place, and then these bits.
_PARTIAL_BITS = 2.0
_CUT_OFF_BITS = -2.0  # where the sequence itself ends there
_RAGGED_BITS = 1.0  # for each column left out at an end of the model, if that is less
_BEYOND_DOUBT = 70 * UNITS_PER_BIT  # a match this good is not worth aligning again
# How a cell was reached: two bits for a match, one for a deletion and one for an insertion.
_BEGUN, _FROM_MATCH, _FROM_INSERTION, _FROM_DELETION = range(4)
_DELETION_GOES_ON = 4
_INSERTION_GOES_ON = 8


class Region(NamedTuple):
    """The bases [start, stop) and a model's columns [first, last], with the anchor that an alignment must pass."""

    start: int
    stop: int
    first: int
    last: int
    anchor_base: int
    anchor_column: int


@kernel
def _end_cost(columns_left_out: int, length: int, is_cut_off: bool) -> int:
    bits = np.log2(length) + (_CUT_OFF_BITS if is_cut_off else _PARTIAL_BITS)
    return int(UNITS_PER_BIT * min(bits, _RAGGED_BITS * columns_left_out))


@kernel
def _trace_back(trace: NDArray[np.uint8], region: Region, length: int, cell: int, j: int) -> NDArray[np.int64]:
    """Each column's base, on the path that ends in that cell of column j."""
    base_of = np.full(length, -1, np.int64)
    while j >= region.first:
        base_of[j] = region.start + cell - 1
        came_from = trace[j - region.first, cell] & 3
        if came_from == _BEGUN:
            break
        cell, j = cell - 1, j - 1
        if came_from == _FROM_INSERTION:
            while trace[j - region.first, cell] & _INSERTION_GOES_ON:
                cell -= 1
            cell -= 1
        elif came_from == _FROM_DELETION:
            while trace[j - region.first, cell] & _DELETION_GOES_ON:
                j -= 1
            j -= 1
    return base_of


@kernel
def best_path(
    bases: Bases, background: NDArray[np.int16], emission: NDArray[np.int32], costs: NDArray[np.uint8], region: Region
) -> tuple[int, NDArray[np.int64]]:
    """The score, and [column]: the base that each column matches, or -1.

    `emission` is [base, column] and `costs` [Move, column], both of one model.
    """
    n, length = region.stop - region.start, emission.shape[1]
    letters = bases[region.start : region.stop].astype(np.int32)
    chance = np.where(letters < UNKNOWN, background[region.start : region.stop], 0).astype(np.int32)
    # Cell i + 1 belongs to base i. A column's cells hold its scores with the cost of the move onwards taken off.
    cells = np.full((5, n + 1), _IMPOSSIBLE, np.int32)
    onwards, matched, deleted, origin, inserted = cells[0], cells[1], cells[2], cells[3], cells[4]
    trace = np.empty((region.last - region.first + 1, n + 1), np.uint8)
    anchor = region.anchor_base - region.start
    score, last_base, last_column = _IMPOSSIBLE, 0, -1
    for j in range(region.first, region.last + 1):
        low = at(max(anchor - BAND, 0) if j >= region.anchor_column else 0)
        high = at(min(anchor + BAND, n) if j <= region.anchor_column else n)
        begin = int32(-_end_cost(j, length, False) if j <= region.anchor_column else _IMPOSSIBLE)
        if j <= region.anchor_column and region.start == 0:
            onwards[0], origin[0] = -_end_cost(j, length, True), _BEGUN
        a, c, g, u = emission[0, j], emission[1, j], emission[2, j], emission[3, j]
        opening, extension = int32(costs[Move.OPEN_DELETION, j - 1]), int32(costs[Move.EXTEND_DELETION, j - 1])
        flags = trace[j - region.first]
        for i in range(low, high):
            cell, letter = i + at(1), letters[i]
            gain = (
                int32(_UNKNOWN_SCORE)
                if letter == UNKNOWN
                else (a if letter == 0 else c)
                if letter < 2
                else (g if letter == 2 else u)
            )
            opened, extended = int32(matched[cell] - opening), int32(deleted[cell] - extension)
            flags[cell] = (origin[i] if onwards[i] > begin else int32(_BEGUN)) | (
                int32(_DELETION_GOES_ON) if extended > opened else int32(0)
            )
            deleted[cell] = max(opened, extended)
            matched[cell] = int32(max(onwards[i], begin) + gain - chance[i])
        opening, extension = int32(costs[Move.OPEN_INSERTION, j]), int32(costs[Move.EXTEND_INSERTION, j])
        onwards[low] = matched[low] = inserted[low] = _IMPOSSIBLE
        running, best = np.int64(_IMPOSSIBLE), int32(_IMPOSSIBLE)
        for i in range(low, high):
            inserted[i + at(1)] = running = max(running - extension, np.int64(matched[i]) - opening)
        direct, closing = int32(costs[Move.MATCH, j]), int32(costs[Move.CLOSE_DELETION, j])
        for i in range(low + at(1), high + at(1)):
            by_match, by_deletion = int32(matched[i] - direct), int32(deleted[i] - closing)
            onwards[i] = top = max(by_match, by_deletion, inserted[i])
            origin[i] = _FROM_MATCH if top == by_match else _FROM_DELETION if top == by_deletion else _FROM_INSERTION
            flags[i] |= int32(_INSERTION_GOES_ON) if inserted[i] == int32(inserted[i - at(1)] - extension) else int32(0)
            best = max(best, matched[i])
        if j >= region.anchor_column:
            ended = best - _end_cost(length - 1 - j, length, False)
            if ended > score:
                score, last_base, last_column = ended, int(np.int64(low) + matched[low:].argmax()), j
            ended = matched[n] - _end_cost(length - 1 - j, length, True)
            if region.stop == len(bases) and ended > score:
                score, last_base, last_column = ended, n, j

    return score, _trace_back(trace, region, length, last_base, last_column)


@kernel
def _pair_score(bases: Bases, base_of: NDArray[np.int64], models: ModelArrays, offset: int) -> int:
    total = 0
    for j in range(len(base_of)):
        facing = models.partner[offset + j]
        if facing > j and min(base_of[j], base_of[facing]) >= 0:
            first, second = bases[base_of[j]], bases[base_of[facing]]
            if max(first, second) < UNKNOWN:
                total += models.pair_scores[4 * first + second, models.pair_of[offset + j]]
    return total


@kernel
def _pull_of_partners(
    bases: Bases, base_of: NDArray[np.int64], models: ModelArrays, offset: int, closing: bool
) -> NDArray[np.int32]:
    """[base, column]: for one strand of each helix, the pair score of each base if the other strand stays put."""
    pull = np.zeros((4, len(base_of)), np.int32)
    for j in range(len(base_of)):
        facing = models.partner[offset + j]
        if facing >= 0 and (facing < j) == closing and base_of[facing] >= 0 and bases[base_of[facing]] < UNKNOWN:
            fixed = np.int64(bases[base_of[facing]])
            pair = models.pair_of[offset + min(j, facing)]
            for base in range(4):
                pull[base, j] = models.pair_scores[4 * fixed + base if closing else 4 * base + fixed, pair]
    return pull


@kernel
def align_with_pairs(
    bases: Bases, background: NDArray[np.int16], models: ModelArrays, model: int, region: Region, least_to_refine: int
) -> tuple[int, NDArray[np.int64]]:
    """The score, and each column's base.

    The first alignment sees the sequence alone. If it scores `least_to_refine`, the 3' strands of the helices are
    aligned again to suit the 5' strands, and then the other way round. Unlike a covariance model, this
    allows pseudoknots.
    """
    offset, end = models.starts[model], models.starts[model + 1]
    emission = models.emission[:, offset:end].astype(np.int32)
    costs = np.ascontiguousarray(models.costs[:, offset:end])
    score, base_of = best_path(bases, background, emission, costs, region)
    score += _pair_score(bases, base_of, models, offset)
    for closing in (True, False):
        if not least_to_refine <= score < _BEYOND_DOUBT:
            break
        pull = _pull_of_partners(bases, base_of, models, offset, closing)
        if not pull.any():
            break
        other_score, other = best_path(bases, background, emission + pull, costs, region)
        other_score += _pair_score(bases, other, models, offset)
        for j, place in enumerate(other):
            if place >= 0 and bases[place] < UNKNOWN:
                other_score -= pull[bases[place], j]
        if other_score > score:
            score, base_of = other_score, other
    return score, base_of
