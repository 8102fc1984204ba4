"""Sparse base-pair probabilities: what every predictor gives and every decoder takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import UNPAIRED, PairTable

SMALLEST_PROBABILITY = 1e-4  # less likely pairs are not stored


@dataclass(frozen=True)
class PairProbabilities:
    """Base `i[k]` pairs with base `j[k]` (i < j, counted from 0) with probability `p[k]`."""

    length: int
    i: NDArray[np.int32]
    j: NDArray[np.int32]
    p: NDArray[np.float64]
    # [pair]: the chance that, if it forms, it is part of a pseudoknot. Only a method that can predict knots has one.
    crossing: NDArray[np.float64] | None = None

    @classmethod
    def certain(cls, structure: PairTable) -> "PairProbabilities":
        i = np.flatnonzero(structure > np.arange(len(structure))).astype(np.int32)
        return cls(len(structure), i, structure[i], np.ones(len(i)))

    @classmethod
    def summed(cls, length: int, parts: Sequence["PairProbabilities"]) -> "PairProbabilities":
        """The parts' probabilities added up, pair by pair. Those of a part that knows no knots count as nested."""
        keys = np.concatenate([part.i.astype(np.int64) * length + part.j for part in parts])
        distinct, which = np.unique(keys, return_inverse=True)
        p = np.bincount(which, np.concatenate([part.p for part in parts])).astype(np.float64)
        crossing = None
        if any(part.crossing is not None for part in parts):
            knotted = np.concatenate([part.p * (0 if part.crossing is None else part.crossing) for part in parts])
            crossing = np.bincount(which, knotted) / np.maximum(p, 1e-300)
        return cls(length, (distinct // length).astype(np.int32), (distinct % length).astype(np.int32), p, crossing)

    def sum_by_base(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(self.i, values, self.length) + np.bincount(self.j, values, self.length) + 0.0

    @cached_property
    def unpaired(self) -> NDArray[np.float64]:
        return np.maximum(1 - self.sum_by_base(self.p), 0)

    def opening_and_closing(self) -> NDArray[np.float64]:
        """[0 or 1, base]: the probability that it opens a pair, and that it closes one."""
        return np.array([np.bincount(end, self.p, self.length) for end in (self.i, self.j)], np.float64)

    def select(self, kept: NDArray) -> "PairProbabilities":
        crossing = None if self.crossing is None else self.crossing[kept]
        return PairProbabilities(self.length, self.i[kept], self.j[kept], self.p[kept], crossing)

    def dense(self) -> NDArray[np.float32]:
        """[i, j], above the diagonal."""
        matrix = np.zeros((self.length, self.length), np.float32)
        matrix[self.i, self.j] = self.p
        return matrix

    def capped(self) -> "PairProbabilities":
        """Scaled down wherever a base's pairs add up to more than 1."""
        paired = self.sum_by_base(self.p)
        return replace(self, p=self.p / np.maximum(np.maximum(paired[self.i], paired[self.j]), 1))

    def confidence(self, structure: PairTable) -> NDArray[np.float64]:
        """For each base, the probability of the state that it has in `structure`."""
        of_pair = self.sum_by_base(self.p * (structure[self.i] == self.j))
        return np.where(structure == UNPAIRED, self.unpaired, of_pair)

    def entropy(self) -> NDArray[np.float64]:
        """Each base's Shannon entropy in bits, over its partners and being unpaired."""
        return self.sum_by_base(_entropy_terms(self.p)) + _entropy_terms(self.unpaired)


def _entropy_terms(p: NDArray[np.float64]) -> NDArray[np.float64]:
    return p * np.log2(1 / np.clip(p, 1e-300, 1))
