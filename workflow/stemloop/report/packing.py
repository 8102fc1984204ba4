"""Numbers and layouts as a page carries them. Long runs are packed as text for `unpack` in `scripts/values.js`."""

from base64 import b64encode
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stemloop.structure.drawing import LONGEST_DRAWN, layout


def packed(values: NDArray, dtype: str) -> str:
    return b64encode(values.round().astype(dtype).tobytes()).decode()


@lru_cache(maxsize=1000)  # variants and hits often share a structure
def packed_layout(structure: str) -> str:
    """The x of each step from base to base, and then the y. It is empty if the RNA is too long for one drawing."""
    if not 0 < len(structure) - structure.count("&") <= LONGEST_DRAWN:
        return ""
    places = layout(structure).T
    return packed(np.diff(places, prepend=places[:, :1]), "<i2")


def as_numbers(row: Mapping[str, str], keys: Collection[str]) -> dict[str, Any]:
    """The row with those of its cells as numbers, or as None where they are empty."""
    return {key: (float(cell) if cell else None) if key in keys else cell for key, cell in row.items()}
