"""One RNA of a set, with what is believed of its pairs so far."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import Bases, encode
from stemloop.predictors.base import Query
from stemloop.predictors.loop.model import LoopModel
from stemloop.structure.partition import BaseWeights
from stemloop.structure.probabilities import PairProbabilities

LEAST_SHARED = 0.003  # a less likely pair is not passed on to other members


@dataclass(frozen=True)
class Member:
    query: Query
    columns: NDArray[np.bool_] | None  # of the user's alignment: those that hold its bases
    bases: Bases
    weights: BaseWeights  # from its reactivities and constraint
    alone: PairProbabilities
    pairs: PairProbabilities
    kinds: frozenset[str] = frozenset()  # the clans, or else the families, that it is known to be of

    @classmethod
    def folded_alone(cls, query: Query, columns: NDArray[np.bool_] | None, model: LoopModel) -> "Member":
        bases, weights = encode(query.sequence), model.base_weights(query)
        pairs = likely(model.fold(bases, weights)[0].pairs)
        return cls(query, columns, bases, weights, pairs, pairs)

    def believing(self, pairs: PairProbabilities) -> "Member":
        return replace(self, pairs=likely(pairs))

    @property
    def sequence(self) -> str:
        return self.query.sequence

    @cached_property
    def states(self) -> NDArray[np.float64]:
        """[3, base]: the square roots of the chances that it opens a pair, closes one, or is unpaired."""
        pairs = self.pairs
        return np.sqrt(
            [np.bincount(pairs.i, pairs.p, pairs.length), np.bincount(pairs.j, pairs.p, pairs.length), pairs.unpaired]
        )


def likely(pairs: PairProbabilities) -> PairProbabilities:
    return pairs.select(pairs.p > LEAST_SHARED)
