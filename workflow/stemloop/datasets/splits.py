"""Splitting RNAs so that no two similar ones part."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

SPLITS = ("train", "valid", "test")

Numbers = NDArray[np.int64]


def _components(count: int, links: Numbers) -> Numbers:
    return connected_components(
        coo_array((np.ones(links.shape[1], np.bool_), tuple(links)), (count, count)), directed=False
    )[1]


def family_groups(families: Sequence[str], links: Numbers) -> Numbers:
    """A group for each family. RNAs without one form linked groups, which join the family they link to most."""
    names, groups = np.unique(["", *families], return_inverse=True)
    groups = groups[1:]
    is_unnamed = groups == 0
    clusters = _components(len(groups), links[:, is_unnamed[links].all(axis=0)])
    joined = len(names) + np.arange(len(groups))
    unnamed, named = np.concatenate([links, links[::-1]], axis=1)
    is_bridge = is_unnamed[unnamed] & ~is_unnamed[named]
    bridges, votes = np.unique([clusters[unnamed[is_bridge]], groups[named[is_bridge]]], axis=1, return_counts=True)
    for cluster, family in bridges.T[np.argsort(votes, kind="stable")]:
        joined[cluster] = family
    return np.where(is_unnamed, joined[clusters], groups)


def deal_groups(groups: Numbers, shares: Sequence[float], rng: np.random.Generator) -> Numbers:
    """Each RNA's split. Groups go whole, largest first, each at random in proportion to the room left for it."""
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    room = np.array(shares) / sum(shares) * len(groups)
    split_of = np.zeros(len(sizes), np.int64)
    for group in np.lexsort((rng.random(len(sizes)), -sizes)):
        # A group that would fill much of a held-out split would make its scores those of one family.
        fits = room * (room >= sizes[group]) * ((sizes[group] <= np.maximum(room / 4, 1)) | (np.arange(3) == 0))
        split_of[group] = rng.choice(3, p=fits / fits.sum()) if fits.any() else room.argmax()
        room[split_of[group]] -= sizes[group]
    return split_of[groups]


def split_rnas(
    families: Sequence[str], links: Numbers, by: str, shares: Sequence[float], rng: np.random.Generator
) -> tuple[Numbers, dict[int, int]]:
    """Each RNA's split, and the RNAs to drop, each with the one in an earlier split that it resembles."""
    groups = family_groups(families, links) if by == "family" else _components(len(families), links)
    splits = deal_groups(groups, shares, rng)
    later, earlier = np.concatenate([links, links[::-1]], axis=1)
    leaks: dict[int, int] = {}
    for split in (1, 2):
        crossing = (splits[later] == split) & (splits[earlier] < split) & ~np.isin(earlier, list(leaks))
        leaks |= zip(later[crossing].tolist(), earlier[crossing].tolist(), strict=True)
    return splits, leaks
