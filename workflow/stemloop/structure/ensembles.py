"""Diversity of sampled structures."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def psdi(samples: NDArray[np.int32]) -> float:
    """Pairwise Structural Diversity Index: the mean base-pair distance between two samples (rows)."""
    count, length = samples.shape
    if count < 2:
        return float("nan")
    rows, i = np.nonzero(samples > np.arange(length))
    _, holders = np.unique(i * length + samples[rows, i], return_counts=True)
    # A pair adds one to the distance of every two samples of which exactly one holds it.
    return float((holders * (count - holders)).sum() / (count * (count - 1) / 2))


def conformations(samples: Sequence[str]) -> list[tuple[str, float]]:
    """The distinct structures with their shares, commonest first."""
    return [(structure, count / len(samples)) for structure, count in Counter(samples).most_common()]
