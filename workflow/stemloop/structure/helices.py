"""Helices, as the unit in which two structures differ."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import PairTable


class Helix(NamedTuple):
    """Stacked pairs from (`first`, `last`) inward. Positions count from 1."""

    first: int
    last: int
    pairs: int

    def __str__(self) -> str:
        return f"{self.first}-{self.first + self.pairs - 1}/{self.last - self.pairs + 1}-{self.last}"


def helices_of(i: NDArray, j: NDArray, shortest: int = 2) -> list[Helix]:
    """The runs of stacked pairs among the pairs (i, j), which count from 0."""
    pairs, found = set(zip(i.tolist(), j.tolist(), strict=True)), []
    for first, last in sorted(pairs):
        if (first - 1, last + 1) not in pairs:
            size = 1
            while (first + size, last - size) in pairs:
                size += 1
            found += [Helix(first + 1, last + 1, size)] * (size >= shortest)
    return found


def helices_only_in(structure: PairTable, other: PairTable, offset: int = 0) -> list[Helix]:
    """`offset` is added to their positions."""
    i = np.flatnonzero((structure > np.arange(len(structure))) & (structure != other))
    return helices_of(i + offset, structure[i] + offset)


def listed(helices: list[Helix]) -> str:
    return "; ".join(map(str, helices))
