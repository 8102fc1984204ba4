"""Where the windows of a long RNA lie."""

import math

import numpy as np


def window_starts(length: int, window: int) -> list[int]:
    """Evenly spaced, each overlapping the next by half or more."""
    count = 1 + math.ceil(max(length - window, 0) / (window // 2))
    return np.linspace(0, max(length - window, 0), count).round().astype(int).tolist()
