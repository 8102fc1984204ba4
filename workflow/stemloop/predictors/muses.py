"""MUSES: a weighted sum of several predictors' pair probabilities, decoded by MEA."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import PairTable
from stemloop.structure.decoders import mea
from stemloop.structure.metrics import f1
from stemloop.structure.probabilities import PairProbabilities

GAMMAS = (0.75, 1.0, 1.5, 2.0, 3.0)
_WEIGHT_STEPS = {1: 1, 2: 10, 3: 10, 4: 6}  # by number of members; 4 for more


@dataclass(frozen=True)
class MemberProbabilities:
    """Each member's probability (rows) of every pair that any of them gives a chance."""

    length: int
    i: NDArray[np.int32]
    j: NDArray[np.int32]
    p: NDArray[np.float64]

    @classmethod
    def of(cls, members: Sequence[PairProbabilities]) -> "MemberProbabilities":
        length = members[0].length
        keys = [member.i.astype(np.int64) * length + member.j for member in members]
        distinct = np.unique(np.concatenate(keys))
        p = np.zeros((len(members), len(distinct)))
        for row, member, own in zip(p, members, keys, strict=True):
            row[np.searchsorted(distinct, own)] = member.p
        return cls(length, (distinct // length).astype(np.int32), (distinct % length).astype(np.int32), p)

    def blend(self, weights: Sequence[float]) -> PairProbabilities:
        return PairProbabilities(self.length, self.i, self.j, np.dot(weights, self.p) / sum(weights))


def weight_grid(members: int) -> list[tuple[float, ...]]:
    """Evenly spaced weights that sum to 1, each member alone among them."""
    steps = _WEIGHT_STEPS.get(members, 4)
    return [
        tuple(part / steps for part in parts)
        for parts in product(range(steps + 1), repeat=members)
        if sum(parts) == steps
    ]


def score_weights(
    sets: Sequence[Sequence[tuple[MemberProbabilities, PairTable]]], weights: Sequence[float]
) -> tuple[float, float]:
    """The best mean F1 over GAMMAS, with every set counting the same, and that gamma."""
    by_set = []
    for rnas in sets:
        blends = ((by_member.blend(weights), known) for by_member, known in rnas)
        by_set.append(np.mean([[f1(mea(pairs, gamma), known) for gamma in GAMMAS] for pairs, known in blends], axis=0))
    means = np.mean(by_set, axis=0)
    return float(means.max()), GAMMAS[int(means.argmax())]
