"""What the library of families says of a set's members."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from stemloop.families.search import Hit
from stemloop.formats.records import Record, length_of
from stemloop.predictors.base import Query
from stemloop.predictors.folding import StructurePredictor
from stemloop.predictors.many import fold_records
from stemloop.predictors.tvae.inference import obeying
from stemloop.structure.probabilities import PairProbabilities

_SEARCHED = 3  # representatives; if none is of a known family, the other members are not searched
_LONGEST_ALWAYS_FOLDED = 1000  # bases; of longer members, only those few are folded by their family
_SHARE = 0.6  # of a family's fold, in the probability of a pair within it
_MARGIN = 10  # bases to each side of a hit that count as the family's


@dataclass(frozen=True)
class KnownFamilies:
    hits: list[list[Hit]]  # [member]
    pairs: list[PairProbabilities | None]  # [member]: as `fold` gives them, if it has a family and was folded

    @classmethod
    def of(
        cls, records: Sequence[Record], representatives: list[int], predictor: StructurePredictor, threads: int
    ) -> "KnownFamilies":
        searched = representatives[:: -(-len(representatives) // _SEARCHED)]
        known = cls([[] for _ in records], [None] * len(records))
        if not any(predictor.families_in(Query(records[number].sequence)) for number in searched):
            return known
        chosen = [k for k, record in enumerate(records) if length_of(record) <= _LONGEST_ALWAYS_FOLDED or k in searched]
        folded = fold_records(
            [records[k] for k in chosen], predictor.settings, threads, attrgetter("families", "pairs")
        )
        for number, (hits, pairs) in zip(chosen, folded, strict=True):
            known.hits[number], known.pairs[number] = hits, pairs if hits else None
        for number in set(range(len(records))) - set(chosen):
            known.hits[number] = predictor.families_in(Query(records[number].sequence))
        return known

    def blended(
        self, number: int, together: PairProbabilities, by_family: PairProbabilities | None, query: Query
    ) -> PairProbabilities:
        """Outside its families, a member's relatives alone decide."""
        if by_family is None or not self.hits[number]:
            return together
        is_inside = np.zeros(together.length, np.bool_)
        for hit in self.hits[number]:
            is_inside[max(hit.start - _MARGIN, 0) : hit.stop + _MARGIN] = True
        by_family = by_family.select(obeying(by_family.i, by_family.j, query.constraint))
        ours, theirs = (_SHARE * (is_inside[pairs.i] & is_inside[pairs.j]) for pairs in (together, by_family))
        parts = [replace(together, p=(1 - ours) * together.p), replace(by_family, p=theirs * by_family.p)]
        return PairProbabilities.summed(together.length, parts).capped()
