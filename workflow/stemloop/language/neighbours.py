"""Which RNAs are alike to an encoder: each one's nearest neighbours, and a map."""

import warnings

import numpy as np
import torch
from numpy.typing import NDArray

MOST_MAPPED = 4000  # below 4,096 points UMAP finds neighbours exactly, and compiles far less
_FEWEST_MAPPED = 4  # different RNAs
_FEWEST_CENTRED = 50  # the mean of fewer RNAs is too much like each of them to be taken away
_CELLS_AT_ONCE = 20_000_000


def directions(features: NDArray) -> NDArray[np.float32]:
    """Unit vectors, whose products are cosine similarities. What all the RNAs share is taken away first."""
    centred = features - features.mean(axis=0) * (len(np.unique(features[:, 0])) >= _FEWEST_CENTRED)
    return (centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)).astype(np.float32)


def nearest_rnas(unit: NDArray[np.float32], count: int) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """[RNA, rank] twice: the most similar other RNAs, and their similarities. The search is exact."""
    count, block = min(count, len(unit) - 1), max(_CELLS_AT_ONCE // len(unit), 1)
    numbers, similarities = np.empty((len(unit), count), np.int64), np.empty((len(unit), count), np.float32)
    for start in range(0, len(unit) * (count > 0), block):
        own = torch.from_numpy(unit[start : start + block]) @ torch.from_numpy(unit).T
        own.diagonal(start).fill_(-torch.inf)
        similarities[start : start + block], numbers[start : start + block] = own.topk(count)
    return numbers, similarities


def umap_places(unit: NDArray[np.float32], seed: int) -> NDArray[np.float64]:
    """[RNA, 2]: a UMAP of the RNAs or of a sample of them, with NaN for the others."""
    places = np.full((len(unit), 2), np.nan)
    shown = np.sort(np.random.default_rng(seed).permutation(len(unit))[:MOST_MAPPED])
    if len(np.unique(unit[shown], axis=0)) >= _FEWEST_MAPPED:
        from umap import UMAP

        mapper = UMAP(min(15, len(shown) - 1), metric="precomputed", init="random", random_state=seed, n_jobs=1)
        with warnings.catch_warnings(action="ignore"):  # that such a map cannot be inverted
            places[shown] = mapper.fit_transform((1 - unit[shown] @ unit[shown].T).clip(min=0))
    return places
