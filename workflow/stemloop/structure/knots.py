"""Which pseudoknots can form.

Of two helices that cross, the 5' strand of the first is followed by that of the second, then by the 3' strand of the
first, then by that of the second. The first and the middle gap between those four strands must reach along the second
helix, across its major groove. The middle and the last gap must reach along the first, across its wider minor groove.
"""

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.runtime.jit import inlined, kernel


# The fewest bases that do so for a helix of that many pairs. Nearly all knots of the PDB and PseudoBase++ have them.
@inlined
def bases_across_major_groove(pairs: int) -> int:
    return 1 + max(pairs - 7, 0) // 2


@inlined
def bases_across_minor_groove(pairs: int) -> int:
    return max(pairs // 2, 2)


@inlined
def _stacked_from(partners: PairTable, i: int) -> int:
    """The number of pairs in the helix that starts at base i; 0 if none starts there."""
    j = partners[i]
    if j < i or (i > 0 and partners[i - 1] == j + 1):
        return 0
    pairs = 1
    while i + pairs < j - pairs and partners[i + pairs] == j - pairs:
        pairs += 1
    return pairs


@kernel
def _strained_base(partners: PairTable, worth: NDArray[np.float64], i: int) -> int:
    """If a later helix crosses the one that starts at i too tightly, a base of the pair to open; else -1."""
    first, j = _stacked_from(partners, i), partners[i]
    if first < 2:
        return -1
    for k in range(i + first, j - first + 1):
        second = _stacked_from(partners, k) if partners[k] > j else 0
        if second > 1:
            before, middle, after = k - i - first, j - first + 1 - k - second, partners[k] - second - j
            if before + middle < bases_across_major_groove(second):
                return k if worth[k] <= worth[i + first - 1] else i + first - 1
            if middle + after < bases_across_minor_groove(first):
                return i if worth[i] <= worth[k + second - 1] else k + second - 1
    return -1


@kernel
def open_strained_pairs(partners: PairTable, worth: NDArray[np.float64]) -> None:
    """Shorten helices, in place, until the loops of every knot can span it. `worth` is [base]: that of its pair."""
    for i in range(len(partners)):
        base = _strained_base(partners, worth, i)
        while base >= 0:
            partners[partners[base]] = UNPAIRED
            partners[base] = UNPAIRED
            base = _strained_base(partners, worth, i)
