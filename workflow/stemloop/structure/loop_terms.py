"""The model's score tables, and which of their entries a structure uses.

A structure's score is the sum of its entries, and its probability is proportional to exp(score). All tables lie end
to end in one array. A *context* is a pair seen from inside a loop: the base that leads into the loop and its
neighbour there, then the base that ends the loop and its neighbour.
"""

import math

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, UNKNOWN, Bases
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.runtime.jit import inlined, kernel
from stemloop.structure.pairs import MIN_SPAN

MAX_LOOP = 30  # unpaired bases in an interior loop or bulge; longer hairpins score as this length
MAX_SPAN = 511  # wider pairs score as this span
# Two-pair loops that are scored by their bases, as (unpaired on the 5' side, on the 3' side). The first is a stack.
SMALL_LOOPS = ((0, 0), (0, 1), (1, 0), (1, 1), (1, 2), (2, 1))

CONTEXT = (5, 5, 5, 5)
SHAPES = {
    "hairpin": CONTEXT,
    "hairpin_length": (MAX_LOOP + 1,),
    "tetraloop": (5, 5, 5, 5),
    "small_loop": (len(SMALL_LOOPS), *CONTEXT, 5, 5),
    "interior_outer": CONTEXT,
    "interior_inner": CONTEXT,
    "interior_length": (MAX_LOOP + 1,),
    "bulge_length": (MAX_LOOP + 1,),
    "asymmetry": (MAX_LOOP + 1,),
    "multi_outer": CONTEXT,
    "multi_inner": CONTEXT,
    "multi_unpaired": (1,),
    "exterior": CONTEXT,
    "span": (MAX_SPAN + 1,),
}
*_starts, SIZE = np.cumsum([0, *map(math.prod, SHAPES.values())]).tolist()
STARTS = dict(zip(SHAPES, _starts, strict=True))
# Numba freezes plain numbers into its code, but cannot read a dict.
HAIRPIN = STARTS["hairpin"]
HAIRPIN_LENGTH = STARTS["hairpin_length"]
TETRALOOP = STARTS["tetraloop"]
SMALL_LOOP = STARTS["small_loop"]
INTERIOR_OUTER = STARTS["interior_outer"]
INTERIOR_INNER = STARTS["interior_inner"]
INTERIOR_LENGTH = STARTS["interior_length"]
BULGE_LENGTH = STARTS["bulge_length"]
ASYMMETRY = STARTS["asymmetry"]
MULTI_OUTER = STARTS["multi_outer"]
MULTI_INNER = STARTS["multi_inner"]
MULTI_UNPAIRED = STARTS["multi_unpaired"]
EXTERIOR = STARTS["exterior"]
SPAN = STARTS["span"]


def tables(entries: NDArray) -> dict[str, NDArray]:
    """Named views of the flat array."""
    return {name: entries[STARTS[name] :][: math.prod(shape)].reshape(shape) for name, shape in SHAPES.items()}


@kernel
def context_halves(bases: Bases) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """`leads[i] + ends[j]` is the context of pair (i, j) from inside it, and `leads[j] + ends[i]` from outside."""
    leads, ends = np.empty(len(bases), np.uint64), np.empty(len(bases), np.uint64)
    for k in range(len(bases)):
        leads[k] = 25 * (5 * bases[k] + (bases[k + 1] if k + 1 < len(bases) else UNKNOWN))
        ends[k] = 5 * bases[k] + (bases[k - 1] if k else UNKNOWN)
    return leads, ends


@inlined
def small_loop_entry(shape: int, context: int, inner_first: int, inner_last: int) -> np.uint64:
    """Its place in the flat array, by its place in SMALL_LOOPS, its outer context and the bases of its inner pair."""
    return np.uint64(SMALL_LOOP + ((shape * 625 + np.int64(context)) * 5 + inner_first) * 5 + inner_last)


@inlined
def tetraloop_entry(bases: Bases, i: int) -> int:
    """The place in the flat array of the four bases that follow i."""
    return TETRALOOP + ((bases[i + 1] * 5 + bases[i + 2]) * 5 + bases[i + 3]) * 5 + bases[i + 4]


@kernel
def small_loop_shape(left: int, right: int) -> int:
    """The loop's place in SMALL_LOOPS, or -1."""
    for shape in range(len(SMALL_LOOPS)):
        if SMALL_LOOPS[shape] == (left, right):
            return shape
    return -1


@kernel
def count_entries(bases: Bases, partners: PairTable, counts: NDArray[np.float64], amount: float) -> bool:
    """Add `amount` to `counts` for each entry that a nested structure uses. False if the model cannot form it."""
    leads, ends = context_halves(bases)
    branches = np.empty(len(bases), np.int64)
    for i in range(-1, len(bases)):  # -1 stands for the exterior loop
        j = partners[i] if i >= 0 else len(bases)
        if j < i:
            continue
        degree = 0
        unpaired = 0
        k = i + 1
        while k < j:
            if partners[k] == UNPAIRED:
                unpaired += 1
            else:
                branches[degree] = np.int64(leads[partners[k]] + ends[k])
                degree += 1
                inner = k
                k = partners[k]
            k += 1
        if i < 0:
            for branch in branches[:degree]:
                counts[EXTERIOR + branch] += amount
            continue
        if j < i + MIN_SPAN or not CAN_PAIR[bases[i], bases[j]] or (degree == 1 and unpaired > MAX_LOOP):
            return False
        context = np.int64(leads[i] + ends[j])
        counts[SPAN + min(j - i, MAX_SPAN)] += amount
        if degree == 0:
            counts[HAIRPIN + context] += amount
            counts[HAIRPIN_LENGTH + min(unpaired, MAX_LOOP)] += amount
            if unpaired == 4:
                counts[tetraloop_entry(bases, i)] += amount
        elif degree > 1:
            counts[MULTI_OUTER + context] += amount
            counts[MULTI_UNPAIRED] += amount * unpaired
            for branch in branches[:degree]:
                counts[MULTI_INNER + branch] += amount
        else:
            left, right = inner - i - 1, j - partners[inner] - 1
            shape = small_loop_shape(left, right)
            if shape >= 0:
                counts[small_loop_entry(shape, context, bases[inner], bases[partners[inner]])] += amount
                continue
            counts[INTERIOR_OUTER + context] += amount
            counts[INTERIOR_INNER + branches[0]] += amount
            if left and right:
                counts[INTERIOR_LENGTH + unpaired] += amount
                counts[ASYMMETRY + abs(left - right)] += amount
            else:
                counts[BULGE_LENGTH + unpaired] += amount
    return True
