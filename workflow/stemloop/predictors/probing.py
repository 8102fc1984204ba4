"""Reactivities: bringing them to one scale, and how well a structure agrees with them."""

import numpy as np

from stemloop.formats.alphabet import Bases
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.formats.records import Reactivity

_USUAL_HIGH = (0.25, 5.0)  # of data that was normalised, or clipped at 1
_A_AND_C = 2  # bases below this code
# For C, G and U, the least share of the scale of A and C that is taken for their own. Below it, they hold only noise.
_LEAST_DMS_SCALE = (0.25, 0.1, 0.1)


def _high(values: Reactivity) -> float:
    """The 2/8% rule: leave out the top 2%, and take the mean of the next 8%."""
    ranked = np.sort(values[~np.isnan(values)])[::-1]
    return float(ranked[len(ranked) // 50 : max(len(ranked) // 10, 1)].mean()) if len(ranked) else 0.0


def normalised(bases: Bases, reactivity: Reactivity, probe: str) -> tuple[Reactivity, float]:
    """Reactivities in which 1 is high, and the divisor that data far from that scale needed; 1 for other data.

    DMS reacts with each kind of base at its own rate, which also depends on the buffer, so each gets its own scale.
    """
    high = _high(reactivity[bases < _A_AND_C] if probe == "dms" else reactivity)
    if high <= 0:
        return reactivity, 1.0
    divisor = 1.0 if _USUAL_HIGH[0] <= high <= _USUAL_HIGH[1] else high
    if probe == "shape":
        return reactivity / divisor, divisor
    own = [
        np.clip(_high(reactivity[bases == base]), least * high, high) for base, least in enumerate(_LEAST_DMS_SCALE, 1)
    ]
    return reactivity / np.array([high, *own, high])[bases], divisor


def agreement(bases: Bases, reactivity: Reactivity, probe: str, structure: PairTable) -> float:
    """The chance that an unpaired base is more reactive than a paired one (AUROC), or NaN if there is none of either.

    Of DMS, only A and C count.
    """
    counts = ~np.isnan(reactivity) & ((bases < _A_AND_C) | (probe != "dms"))
    unpaired, paired = (
        reactivity[counts & (structure == UNPAIRED)],
        np.sort(reactivity[counts & (structure != UNPAIRED)]),
    )
    if not len(unpaired) or not len(paired):
        return float("nan")
    below = np.searchsorted(paired, unpaired, "left") + np.searchsorted(paired, unpaired, "right")
    return float(below.mean() / (2 * len(paired)))
