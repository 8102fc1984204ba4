"""Exact draws from the loop model, by stochastic traceback through the inside sums.

Each choice spends a random share of a sum on its terms, in turn. Rounding can leave a remainder, so the last
term that is possible at all is kept.
"""

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import Bases
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.runtime.jit import kernel
from stemloop.structure.loop_terms import (
    ASYMMETRY,
    BULGE_LENGTH,
    EXTERIOR,
    INTERIOR_INNER,
    INTERIOR_LENGTH,
    INTERIOR_OUTER,
    MAX_LOOP,
    MULTI_INNER,
    MULTI_OUTER,
    MULTI_UNPAIRED,
    SMALL_LOOPS,
    context_halves,
    small_loop_shape,
)
from stemloop.structure.pairs import MIN_SPAN
from stemloop.structure.partition import (
    PAD,
    BaseWeights,
    Floats,
    Inside,
    hairpin_weight,
    pair_weight,
    small_loop_weight,
)

# In place of an inner pair, for the loops that have none or several.
_HAIRPIN = (-1, -1)
_MULTILOOP = (-2, -2)


@kernel
def _draw_loop(
    bases: Bases, weights: Floats, sums: Inside, leads: NDArray, ends: NDArray, i: int, j: int, rest: float
) -> tuple[int, int]:
    """What (i, j) closes: the one pair inside it, _HAIRPIN or _MULTILOOP."""
    paired = sums.paired
    run = sums.run
    context = leads[i] + ends[j]
    chosen = _HAIRPIN
    for shape in range(len(SMALL_LOOPS)):
        first, last = i + 1 + SMALL_LOOPS[shape][0], j - 1 - SMALL_LOOPS[shape][1]
        if paired[last, first] > 0:
            weight = paired[last, first] * small_loop_weight(weights, bases, run, shape, context, i, j)
            chosen = (first, last) if weight > 0 else chosen
            rest -= weight
            if rest < 0:
                return chosen
    weight = hairpin_weight(weights, bases, context, i, j)
    for k in range(i + 1, j):
        weight *= run[1, PAD + k]
    chosen = _HAIRPIN if weight > 0 else chosen
    rest -= weight
    if rest < 0:
        return chosen
    weight = weights[MULTI_OUTER + np.int64(context)] * sums.forked[j - 1, i + 1]
    chosen = _MULTILOOP if weight > 0 else chosen
    rest -= weight
    for size in range(2, min(MAX_LOOP, j - i - 2 - MIN_SPAN) + 1):
        for left in range(size + 1):
            if rest < 0:
                return chosen
            right = size - left
            first, last = i + 1 + left, j - 1 - right
            if paired[last, first] == 0 or (size < 4 and small_loop_shape(left, right) >= 0):
                continue
            weight = paired[last, first] * run[left, PAD + i + 1] * run[right, PAD + last + 1]
            weight *= weights[INTERIOR_OUTER + np.int64(context)]
            weight *= weights[INTERIOR_INNER + np.int64(leads[last] + ends[first])]
            if left and right:
                weight *= weights[INTERIOR_LENGTH + size] * weights[ASYMMETRY + abs(left - right)]
            else:
                weight *= weights[BULGE_LENGTH + size]
            chosen = (first, last) if weight > 0 else chosen
            rest -= weight
    return chosen


@kernel
def _draw_branches(
    weights: Floats, sums: Inside, leads: NDArray, ends: NDArray, start: int, end: int, pending: list[tuple[int, int]]
) -> None:
    """The branches of the multiloop over [start, end], from its 3' side."""
    stretch = sums.forked
    multi_unpaired = weights[MULTI_UNPAIRED]
    may_be_first = False
    while True:
        weight = stretch[end - 1, start] * multi_unpaired * sums.run[1, PAD + end]
        rest = np.random.random() * stretch[end, start] - weight
        chosen = -1
        is_first = False
        lead_in = 1.0
        for i in range(start, end - MIN_SPAN + 1):
            if rest < 0:
                break
            branch = sums.paired[end, i] * weights[MULTI_INNER + np.int64(leads[end] + ends[i])]
            for first in (False, True):
                weight = branch * (lead_in * may_be_first if first else sums.branched[i - 1, start])
                if weight > 0 and rest >= 0:
                    chosen = i
                    is_first = first
                    rest -= weight
            lead_in *= multi_unpaired * sums.run[1, PAD + i]
        if chosen < 0:
            end -= 1
            continue
        pending.append((chosen, end))
        if is_first:
            return
        stretch = sums.branched
        may_be_first = True
        end = chosen - 1


@kernel
def sample_structures(
    bases: Bases, evidence: BaseWeights, weights: Floats, sums: Inside, count: int, seed: int
) -> NDArray[np.int32]:
    """[draw, base]: `count` pair tables. `sums` is what `inside` gave for the same bases, evidence and weights."""
    np.random.seed(seed)
    leads, ends = context_halves(bases)
    structures = np.full((count, len(bases)), UNPAIRED, np.int32)
    pending = [(0, 0) for _ in range(0)]
    for row in range(count):
        j = len(bases) - 1
        while j >= MIN_SPAN:
            rest = np.random.random() * sums.prefix[j + 1] - sums.prefix[j] * sums.run[1, PAD + j]
            chosen = j
            for i in range(j - MIN_SPAN, -1, -1):
                if rest < 0:
                    break
                weight = sums.prefix[i] * sums.paired[j, i] * weights[EXTERIOR + np.int64(leads[j] + ends[i])]
                chosen = i if weight > 0 else chosen
                rest -= weight
            if chosen < j:
                pending.append((chosen, j))
            j = chosen - 1
        while pending:
            i, j = pending.pop()
            structures[row, i], structures[row, j] = j, i
            of_loop = sums.paired[j, i] / (pair_weight(evidence, weights, i, j) * sums.scale[i] * sums.scale[j])
            closed = _draw_loop(bases, weights, sums, leads, ends, i, j, np.random.random() * of_loop)
            if closed == _MULTILOOP:
                _draw_branches(weights, sums, leads, ends, i + 1, j - 1, pending)
            elif closed != _HAIRPIN:
                pending.append(closed)
    return structures
