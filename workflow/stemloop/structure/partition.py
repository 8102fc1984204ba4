"""Exact inside-outside for the loop model.

Matrices are indexed [j, i] and filled a column (j) at a time, so that the inner loops run along contiguous memory.
Weights are exp(score). Each base carries a scale, set as its column ends, that brings the partition function of the
prefix back to 1. No stretch weighs more than the prefix that ends with it, so sums do not grow with length.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as at  # unsigned indices spare Numba its wraparound checks, which stop vectorisation
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, Bases
from stemloop.runtime.jit import inlined, kernel
from stemloop.structure.loop_terms import (
    ASYMMETRY,
    BULGE_LENGTH,
    EXTERIOR,
    HAIRPIN,
    HAIRPIN_LENGTH,
    INTERIOR_INNER,
    INTERIOR_LENGTH,
    INTERIOR_OUTER,
    MAX_LOOP,
    MAX_SPAN,
    MULTI_INNER,
    MULTI_OUTER,
    MULTI_UNPAIRED,
    SMALL_LOOPS,
    SPAN,
    context_halves,
    small_loop_entry,
    tetraloop_entry,
)
from stemloop.structure.pairs import MIN_SPAN

Floats = NDArray[np.float64]

PAD = MAX_LOOP + 2  # zeros around what the interior-loop sums read, in place of bounds tests
_LANES = 8  # vector loops run on into those zeros, which is cheaper than a scalar remainder
_SMALL_LOOP_COUNT = len(SMALL_LOOPS)


class BaseWeights(NamedTuple):
    """What evidence says about each base."""

    opening: Floats  # factor for being the 5' base of a pair
    closing: Floats  # and the 3' base
    unpaired: Floats  # 1, or 0 for a base that must pair
    domain: NDArray[np.int32]  # only bases of one domain pair with each other
    of_pairs: NDArray[np.float32] = np.zeros((0, 0), np.float32)  # [i, j]: a factor for each pair, unless it is empty
    can_pair: NDArray[np.bool_] = CAN_PAIR.copy()  # [kind of base, kind]


class Inside(NamedTuple):
    paired: Floats  # [j, i]: i pairs with j
    branched: Floats  # [j, i]: the stretch lies in a multiloop and holds one branch or more
    forked: Floats  # [j, i]: two branches or more
    prefix: Floats  # [k]: the first k bases
    scale: Floats
    run: Floats  # [t, PAD + k]: t unpaired bases, starting at k


def log_partition(sums: Inside) -> float:
    """The natural logarithm of the partition function, with the scales taken out."""
    return float(np.log(sums.prefix[-1]) - np.log(sums.scale).sum())


@inlined
def pair_weight(evidence: BaseWeights, weights: Floats, i: int, j: int) -> float:
    """The factor of a pair itself, whatever loops it lies in."""
    weight = evidence.opening[at(i)] * evidence.closing[at(j)] * weights[at(SPAN + min(j - i, MAX_SPAN))]
    return weight * evidence.of_pairs[at(i), at(j)] if len(evidence.of_pairs) else weight


@inlined
def _rounded_up(count: int) -> np.uint64:
    """The next multiple of _LANES, and 0 for a negative count."""
    return at(max(count + _LANES - 1, 0) // _LANES * _LANES)


@kernel
def _possible_partners(bases: Bases, evidence: BaseWeights) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each kind of base, the positions that it can pair with; for each j, how many lie far enough before it."""
    positions = np.empty((5, len(bases)), np.int64)
    counts = np.zeros(len(bases), np.int64)
    found = np.zeros(5, np.int64)
    for j in range(MIN_SPAN, len(bases)):
        for kind in range(5):
            positions[kind, found[kind]] = j - MIN_SPAN
            found[kind] += evidence.can_pair[bases[j - MIN_SPAN], kind] and evidence.opening[j - MIN_SPAN] > 0
        counts[j] = found[bases[j]] * (evidence.closing[j] > 0)
    return positions, counts


@kernel
def _sum_interior_loops(
    total: Floats, state: Floats, other_pair: Floats, run: Floats, weights: Floats, j: int, outward: bool
) -> None:
    """For every i, sum the interior loops and bulges between (i, j) and a pair inside it, or `outward` around it.

    A loop of size t is a loop of size t - 2 with one more base on each side, or a bulge. `state[t + 2, i + j]` carries
    those sums from column to column (Lyngsø, Zuker and Pedersen 1999), so a cell costs MAX_LOOP steps, not its square.
    """
    step = 1 if outward else -1
    total[: j + _LANES] = 0.0
    near_row = at(PAD + j + step)
    flank = at(PAD - step)
    beside_j = run[1, PAD + j + step]
    for size in range(MAX_LOOP, -1, -1):
        count = _rounded_up(j - MIN_SPAN + 1 if outward else j - MIN_SPAN - 1 - size)
        interior = weights[INTERIOR_LENGTH + size] if size > 3 else 0.0  # smaller ones are in SMALL_LOOPS
        bulge = weights[BULGE_LENGTH + size] if size > 1 else 0.0
        asymmetry = weights[ASYMMETRY + size] * (1.0 if size else 0.5)  # at size 0 both bulges are the same loop
        far_row, far_column = at(PAD + j + step * (1 + size)), at(PAD - step * (1 + size))
        run_at_j = run[size, PAD + (j + 1 if outward else j - size)]
        run_at_i = at(PAD + (-size if outward else 1))
        for i in range(count):
            widened = beside_j * run[1, flank + i] * state[at(size), at(j) + i]
            bulges = run_at_j * other_pair[far_row, flank + i]
            bulges += run[at(size), run_at_i + i] * other_pair[near_row, far_column + i]
            state[at(size + 2), at(j) + i] = widened + asymmetry * bulges
            total[i] += interior * widened + bulge * bulges


@inlined
def small_loop_weight(weights: Floats, bases: Bases, run: Floats, shape: int, context: int, i: int, j: int) -> float:
    """The small loop that (i, j) closes, without the pair inside it."""
    left, right = SMALL_LOOPS[shape]
    entry = small_loop_entry(shape, context, bases[at(i + 1 + left)], bases[at(j - 1 - right)])
    return weights[entry] * run[at(left), at(PAD + i + 1)] * run[at(right), at(PAD + j - right)]


@inlined
def hairpin_weight(weights: Floats, bases: Bases, context: int, i: int, j: int) -> float:
    """The hairpin that (i, j) closes, without the scales of its unpaired bases."""
    weight = weights[at(HAIRPIN) + context] * weights[at(HAIRPIN_LENGTH + min(j - i - 1, MAX_LOOP))]
    return weight * weights[tetraloop_entry(bases, i)] if j - i == 5 else weight


@kernel
def inside(bases: Bases, evidence: BaseWeights, weights: Floats) -> Inside:
    """The inside pass: the summed weight of the structures of every stretch, in cubic time and quadratic memory.

    `bases` and the fields of `evidence` are [base]. `weights` is [entry]: exp(score), laid out as in `loop_terms`.
    """
    n = len(bases)
    may_stay_unpaired, domain = evidence.unpaired, evidence.domain
    leads, ends = context_halves(bases)
    positions, counts = _possible_partners(bases, evidence)
    matrices = np.zeros((3, n + 1, n + _LANES))
    paired = matrices[0]
    branched = matrices[1]
    forked = matrices[2]
    enclosed = np.zeros((n + 2 * PAD, n + 2 * PAD + _LANES))
    state = np.zeros((MAX_LOOP + 3, 2 * n + _LANES))
    run = np.zeros((MAX_LOOP + 1, n + 2 * PAD + _LANES))
    run[0] = 1.0
    prefix = np.ones(n + 1)
    scale = np.ones(n)
    hairpin_run = np.ones(n)  # [i]: all unpaired from i + 1 to the last finished column
    interior = np.zeros(n + _LANES)
    branch = np.zeros(n + _LANES)
    last_branch = np.zeros(n + _LANES)
    multi_unpaired = weights[MULTI_UNPAIRED]

    for j in range(n):
        kind = bases[j]
        column = at(j)
        if j >= MIN_SPAN:
            _sum_interior_loops(interior, state, enclosed, run, weights, j, np.bool_(False))
        growth = 1.0
        for k in range(counts[j]):
            i = positions[kind, at(k)]
            own = pair_weight(evidence, weights, i, j) * (domain[at(i)] == domain[column])
            if own == 0:
                continue
            context = leads[at(i)] + ends[column]
            total = hairpin_weight(weights, bases, context, i, j) * hairpin_run[at(i)]
            total += weights[at(INTERIOR_OUTER) + context] * interior[at(i)]
            total += weights[at(MULTI_OUTER) + context] * forked[at(j - 1), at(i + 1)]
            for shape in range(_SMALL_LOOP_COUNT):
                left, right = SMALL_LOOPS[shape]
                inner = paired[at(j - 1 - right), at(i + 1 + left)]
                total += inner * small_loop_weight(weights, bases, run, shape, context, i, j)
            paired[column, at(i)] = total = total * own * scale[at(i)]
            growth += total * weights[at(EXTERIOR) + leads[column] + ends[at(i)]]

        scale[j] = 1 / growth
        unpaired = may_stay_unpaired[j] * scale[j]
        for size in range(1, min(j + 1, MAX_LOOP) + 1):
            run[size, PAD + j + 1 - size] = run[size - 1, PAD + j + 1 - size] * unpaired
        for i in range(column):
            hairpin_run[i] *= unpaired
            branch[i] = last_branch[i] = 0.0
        whole = prefix[j] * unpaired
        for k in range(counts[j]):
            i = positions[kind, at(k)]
            if paired[column, at(i)] == 0:
                continue
            context = leads[column] + ends[at(i)]
            paired[column, at(i)] = total = paired[column, at(i)] * scale[column]
            enclosed[at(PAD + j), at(PAD + i)] = total * weights[at(INTERIOR_INNER) + context]
            whole += prefix[at(i)] * total * weights[at(EXTERIOR) + context]
            branch[at(i)] = total = total * weights[at(MULTI_INNER) + context]
            for start in range(_rounded_up(i - MIN_SPAN)):
                last_branch[start] += branched[at(i - 1), start] * total
        prefix[j + 1] = whole

        only_branch = 0.0
        for i in range(j - MIN_SPAN, -1, -1):
            only_branch = branch[at(i)] + only_branch * (multi_unpaired * run[1, at(PAD + i)])
            forked[column, at(i)] = forked[at(j - 1), at(i)] * multi_unpaired * unpaired + last_branch[at(i)]
            extended = branched[at(j - 1), at(i)] * multi_unpaired * unpaired
            branched[column, at(i)] = extended + last_branch[at(i)] + only_branch
    return Inside(paired, branched, forked, prefix, scale, run)


@kernel
def pair_probabilities(
    bases: Bases, evidence: BaseWeights, weights: Floats, sums: Inside, smallest: float
) -> tuple[NDArray[np.int32], NDArray[np.int32], Floats]:
    """The outside pass: i, j and probability of each pair above `smallest`. Overflow shows as NaN or infinity."""
    n = len(bases)
    paired, branched, _, prefix, scale, run = sums
    leads, ends = context_halves(bases)
    positions, counts = _possible_partners(bases, evidence)
    # Each `around_x` is the derivative of log Z by x, and `closed` is that by the loop that a pair closes.
    matrices = np.zeros((2, n + PAD, n + _LANES))
    closed = matrices[0]
    around_branched = matrices[1]
    enclosing = np.zeros((n + 2 * PAD, n + 2 * PAD + _LANES))
    state = np.zeros((MAX_LOOP + 3, 2 * n + _LANES))
    around_prefix = np.zeros(n + 1)
    around_prefix[n] = 1 / prefix[n]
    interior = np.zeros(n + _LANES)
    around_forked = np.zeros(n + _LANES)
    around_last_branch = np.zeros(n + _LANES)
    around_only_branch = np.zeros(n + _LANES)
    multi_unpaired = weights[MULTI_UNPAIRED]
    found_i, found_j = np.empty(counts.sum(), np.int32), np.empty(counts.sum(), np.int32)
    found_p = np.empty(counts.sum())
    found = 0

    for j in range(n - 1, MIN_SPAN - 1, -1):
        kind = bases[j]
        column = at(j)
        unpaired = run[1, PAD + j]
        _sum_interior_loops(interior, state, enclosing, run, weights, j, np.bool_(True))
        only_branch = 0.0
        for i in range(at(j - MIN_SPAN + 1)):
            only_branch = around_branched[column, i] + only_branch * (multi_unpaired * run[1, at(PAD - 1) + i])
            around_only_branch[i] = only_branch
            around_last_branch[i] = around_branched[column, i] + around_forked[i]
            around_branched[at(j - 1), i] += around_branched[column, i] * multi_unpaired * unpaired
            around_forked[i] *= multi_unpaired * unpaired
        around_prefix[j] += around_prefix[j + 1] * unpaired

        for k in range(counts[j] - 1, -1, -1):
            i = positions[kind, at(k)]
            weight = paired[column, at(i)]
            if weight == 0:
                continue
            context = leads[column] + ends[at(i)]
            as_branch = weights[at(MULTI_INNER) + context]
            in_multiloop = around_only_branch[at(i)]
            branch = weight * as_branch
            for start in range(_rounded_up(i - MIN_SPAN)):
                in_multiloop += around_last_branch[start] * branched[at(i - 1), start]
                around_branched[at(i - 1), start] += around_last_branch[start] * branch
            exterior = around_prefix[at(j + 1)] * weights[at(EXTERIOR) + context]
            around_prefix[at(i)] += exterior * weight
            around = exterior * prefix[at(i)] + in_multiloop * as_branch
            around += interior[at(i)] * weights[at(INTERIOR_INNER) + context]
            for shape in range(_SMALL_LOOP_COUNT):
                left, right = SMALL_LOOPS[shape]
                first, last = i - 1 - left, j + 1 + right
                if first >= 0 and last < n:
                    outer = leads[at(first)] + ends[at(last)]
                    around += closed[at(last), at(first)] * small_loop_weight(
                        weights, bases, run, shape, outer, first, last
                    )

            if not around * weight <= smallest:
                found_i[found] = i
                found_j[found] = j
                found_p[found] = around * weight
                found += 1
            around *= pair_weight(evidence, weights, i, j) * scale[at(i)] * scale[column]
            context = leads[at(i)] + ends[column]
            closed[column, at(i)] = around
            enclosing[at(PAD + j), at(PAD + i)] = around * weights[at(INTERIOR_OUTER) + context]
            around_forked[at(i + 1)] += around * weights[at(MULTI_OUTER) + context]
    return found_i[:found][::-1].copy(), found_j[:found][::-1].copy(), found_p[:found][::-1].copy()
