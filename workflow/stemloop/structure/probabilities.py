"""Sparse base-pair probabilities: what every predictor gives and every decoder takes."""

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

    @classmethod
    def certain(cls, structure: PairTable) -> "PairProbabilities":
        i = np.flatnonzero(structure > np.arange(len(structure))).astype(np.int32)
        return cls(len(structure), i, structure[i], np.ones(len(i)))

    def sum_by_base(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.bincount(self.i, values, self.length) + np.bincount(self.j, values, self.length) + 0.0

    @cached_property
    def unpaired(self) -> NDArray[np.float64]:
        return np.maximum(1 - self.sum_by_base(self.p), 0)

    def select(self, kept: NDArray) -> "PairProbabilities":
        return PairProbabilities(self.length, self.i[kept], self.j[kept], self.p[kept])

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
