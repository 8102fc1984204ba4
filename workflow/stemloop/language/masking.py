"""Structure-guided masking (SgMLM), from section 4.4 of the structRFM paper."""

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import Bases
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.models.encoders.base import MASK

Mask = NDArray[np.bool_]

_MASKED_SHARE = 0.15
_WARM_UP = (0.15, 0.85)  # the shares of training between which the guided ratio rises from 0
_LAST_RATIO = 0.5  # where it ends


def guided_ratio(step: int, steps: int) -> float:
    """The chance that this step's batch gets the structure-guided mask."""
    return float(np.interp(step / steps, _WARM_UP, (0, _LAST_RATIO)))


def random_mask(length: int, rng: np.random.Generator) -> Mask:
    """[base]: each is masked independently."""
    return rng.random(length) < _MASKED_SHARE


def pair_match(mask: Mask, partners: PairTable) -> Mask:
    """The mask, and the partner of each masked base."""
    return mask | (mask[partners] & (partners != UNPAIRED))


def corrupted(bases: Bases, mask: Mask, rng: np.random.Generator) -> Bases:
    """Of the masked bases, 80% become [MASK], 10% a random base, and 10% stay."""
    draw = rng.random(len(bases))
    replaced = np.select([draw < 0.8, draw < 0.9], [MASK, rng.integers(4, size=len(bases))], bases)
    return np.where(mask, replaced, bases).astype(np.uint8)
