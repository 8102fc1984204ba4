"""The families of a library, and the models by which they are found.

A model is a profile HMM with one more score for each base pair of the family's consensus. Scores are log-odds against
evenly mixed bases, in `UNITS_PER_BIT` units a bit.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.stockholm import Family

UNITS_PER_BIT = 16


class Move(IntEnum):
    """The rows of `FamilyModels.costs`: the ways from a column to the next."""

    MATCH = 0
    OPEN_INSERTION = 1  # with the cost of closing it
    EXTEND_INSERTION = 2
    OPEN_DELETION = 3
    EXTEND_DELETION = 4
    CLOSE_DELETION = 5


class ModelArrays(NamedTuple):
    """What the kernels read. Model k has the columns [starts[k], starts[k + 1])."""

    starts: NDArray[np.int64]
    emission: NDArray[np.int8]
    costs: NDArray[np.uint8]
    partner: NDArray[np.int16]
    pair_of: NDArray[np.int32]  # [column]: for one that opens a pair, the pair's place in `pair_scores`
    pair_scores: NDArray[np.int8]
    longest: NDArray[np.int32]


@dataclass(frozen=True)
class FamilyModels:
    """Any number of models, end to end. A family may have several."""

    emission: NDArray[np.int8]  # [base, column]
    costs: NDArray[np.uint8]  # [Move, column]
    partner: NDArray[np.int16]  # [column]: within its model, the column that it pairs with, or -1
    pair_scores: NDArray[np.int8]  # [4 * first base + second base, pair]: what the two add beyond their emissions
    lengths: NDArray[np.int32]  # [model], in columns
    longest: NDArray[np.int32]  # [model]: the bases of its longest member
    is_from_alignment: NDArray[np.bool_]  # [model]; if not, its members were aligned by stemloop
    families: list[Family]  # [model]

    @classmethod
    def join(cls, parts: Iterable["FamilyModels"]) -> "FamilyModels":
        every = [NO_MODELS, *parts]
        arrays = {name: np.concatenate([vars(part)[name] for part in every], axis=-1) for name in NO_MODELS.arrays()}
        return cls(**arrays, families=[family for part in every for family in part.families])

    def arrays(self) -> Mapping[str, NDArray]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "families"}

    def select(self, is_kept: Sequence[bool]) -> "FamilyModels":
        models = np.array(is_kept, np.bool_)
        columns = np.repeat(models, self.lengths)
        return FamilyModels(
            self.emission[:, columns],
            self.costs[:, columns],
            self.partner[columns],
            self.pair_scores[:, columns[self._opens_pair]],
            self.lengths[models],
            self.longest[models],
            self.is_from_alignment[models],
            [family for family, kept in zip(self.families, is_kept, strict=True) if kept],
        )

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        return np.concatenate([[0], np.cumsum(self.lengths)]).astype(np.int64)

    @cached_property
    def _opens_pair(self) -> NDArray[np.bool_]:
        return self.partner > np.arange(len(self.partner)) - np.repeat(self.starts[:-1], self.lengths)

    @cached_property
    def for_kernels(self) -> ModelArrays:
        pair_of = (np.cumsum(self._opens_pair) - 1).astype(np.int32)
        tables = (self.emission, self.costs, self.partner, pair_of, self.pair_scores, self.longest)
        return ModelArrays(self.starts, *map(np.ascontiguousarray, tables))

    @cached_property
    def ungapped_scores(self) -> NDArray[np.int8]:
        from stemloop.families.filters import ungapped_table

        return ungapped_table(self.emission, self.starts)

    @cached_property
    def by_key(self) -> dict[str, Family]:
        return {family.key: family for family in self.families}


NO_MODELS = FamilyModels(
    emission=np.zeros((4, 0), np.int8),
    costs=np.zeros((len(Move), 0), np.uint8),
    partner=np.zeros(0, np.int16),
    pair_scores=np.zeros((16, 0), np.int8),
    lengths=np.zeros(0, np.int32),
    longest=np.zeros(0, np.int32),
    is_from_alignment=np.zeros(0, np.bool_),
    families=[],
)
