"""Smaller stored weights: pruned ones left out, and the rest in 8 bits."""

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, NDArray]

_FEWEST_ENTRIES = 1000  # smaller arrays are not worth the loss


def _is_matrix(name: str, array: NDArray) -> bool:
    return name.endswith("weight") and array.ndim == 2 and array.size >= _FEWEST_ENTRIES


def pruned(weights: Weights, share: float) -> Weights:
    """Each matrix with that share of its entries, the smallest, set to zero."""
    return {
        name: array * (np.abs(array) >= np.quantile(np.abs(array), share)) if _is_matrix(name, array) else array
        for name, array in weights.items()
    }


def quantised(weights: Weights) -> Weights:
    """Each matrix as a scale for each row, a bit for each entry that is not zero, and those entries."""
    stored = {name: array for name, array in weights.items() if not _is_matrix(name, array)}
    for name in weights.keys() - stored.keys():
        scales = np.maximum(np.abs(weights[name]).max(axis=1, keepdims=True), 1e-12) / 127
        steps = np.round(weights[name] / scales).astype(np.int8)
        stored |= {
            f"{name}:scales": scales,
            f"{name}:present": np.packbits(steps != 0),
            f"{name}:steps": steps[steps != 0],
        }
        stored[f"{name}:shape"] = np.array(steps.shape)
    return stored


def dequantised(stored: Weights) -> Weights:
    weights = {name: array for name, array in stored.items() if ":" not in name}
    for name in (key.removesuffix(":shape") for key in stored if key.endswith(":shape")):
        steps = np.zeros(stored[f"{name}:shape"], np.float32)
        steps.flat[np.flatnonzero(np.unpackbits(stored[f"{name}:present"]))] = stored[f"{name}:steps"]
        weights[name] = steps * stored[f"{name}:scales"]
    return weights
