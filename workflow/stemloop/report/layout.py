"""Drawings of structures, for `layout.js`."""

from base64 import b64encode

import numpy as np
import RNA
from numpy.typing import NDArray

from stemloop.formats.dotbracket import CLOSING, OPENING

_LONGEST_DRAWN = 40_000
_WITHOUT_PSEUDOKNOTS = str.maketrans(dict.fromkeys(OPENING[1:] + CLOSING[1:], "."))


def packed(values: NDArray, dtype: str) -> str:
    return b64encode(values.round().astype(dtype).tobytes()).decode()


def layout(structure: str) -> str:
    """NAView's coordinates, as steps from base to base."""
    if not 1 < len(structure) <= _LONGEST_DRAWN:
        return ""
    points = RNA.naview_xy_coordinates(structure.translate(_WITHOUT_PSEUDOKNOTS))[: len(structure)]
    places = np.nan_to_num(np.array([[point.X for point in points], [point.Y for point in points]])).round()
    return packed(np.diff(places, prepend=places[:, :1]), "<i2")
