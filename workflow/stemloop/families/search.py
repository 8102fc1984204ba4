"""The matches of a library's families in one strand of a sequence, with their E-values."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stemloop.families.background import background_scores
from stemloop.families.filters import BAND, find_anchors
from stemloop.families.models import UNITS_PER_BIT, FamilyModels, ModelArrays
from stemloop.families.viterbi import Region, align_with_pairs
from stemloop.formats.alphabet import Bases
from stemloop.formats.stockholm import Family
from stemloop.runtime.jit import kernel

# What a match must score to pass each filter, in bits.
_LEAST_UNGAPPED = 16.0
_LEAST_GAPPED = 22.0
_SHORT = 80  # bases; a shorter sequence holds only weak matches and costs little, so the filters ask less of it
_MOST_LENIENCY = 4.0
_BASES_AT_ONCE = 32_768
_BASES_SHARED = 100  # by two such blocks; the full alignment sees the whole sequence
_COLUMNS_AT_FIRST = 130  # to each side of an anchor; a longer model is aligned whole only if this part matches
_LEAST_TO_WIDEN = 20 * UNITS_PER_BIT
_REFINED_WITHIN = 10 * UNITS_PER_BIT  # of the score that is wanted
_MOST_EXTRA_BASES = 1500  # to each side, for a family whose members have long insertions
# By chance, one base and one model give a match of s bits or more with a frequency of 2 ** -(s + _RARITY).
_RARITY = 2.0
_GATHERING_SHARE = 0.85  # Rfam sets its thresholds for covariance models, which score distant members somewhat higher


@dataclass(frozen=True)
class Hit:
    """A family's match to the bases [start, stop) of a sequence, counted from 0 along its forward strand."""

    family: Family
    start: int
    stop: int
    score: float  # in bits
    evalue: float  # how many matches as good the whole search would find by chance
    columns: tuple[int, int]  # the first and the stop of the model's columns that match
    model_length: int
    strand: str = "+"
    is_from_alignment: bool = True  # its model; if not, the model's ends are those of one member
    reaches_gathering: bool = True  # its family's threshold, less the share of the model beyond the sequence's ends
    also_matches: tuple[Family, ...] = ()  # that match the same place less well

    def __len__(self) -> int:
        return self.stop - self.start

    @property
    def coverage(self) -> float:
        """The share of the family's model that matches."""
        return (self.columns[1] - self.columns[0]) / self.model_length


@kernel
def _region(length: int, columns: int, longest: int, base: int, column: int, reach: int) -> Region:
    first, last = max(column - reach, 0), min(column + reach, columns - 1)
    extra = max(longest - columns, 0) * (last - first + 1) // columns
    slack = min(extra + (last - first) // 10 + BAND, _MOST_EXTRA_BASES)
    start = max(base - (column - first) - slack, 0)
    return Region(start, min(base + (last - column) + slack + 1, length), first, last, base, column)


@kernel
def _align_anchors(
    bases: Bases, background: NDArray[np.int16], models: ModelArrays, anchors: NDArray[np.int64], least: int
) -> list[tuple[int, int, int, int, int, int]]:
    """For each match of `least` or more: its model, score, bases and columns. Anchors go by model, the best first."""
    matches = [(0, 0, 0, 0, 0, 0)][:0]
    aligned = [(0, 0)][:0]  # the stretches that the present model was aligned to
    for k in range(len(anchors)):
        model, _, base, column = anchors[k]
        if k and model != anchors[k - 1, 0]:
            aligned.clear()
        if len([start for start, stop in aligned if start <= base < stop]):
            continue
        columns, longest = models.starts[model + 1] - models.starts[model], models.longest[model]
        region = _region(len(bases), columns, longest, base, column, _COLUMNS_AT_FIRST)
        is_whole = region.last - region.first + 1 == columns
        to_refine = (least if is_whole else min(least, _LEAST_TO_WIDEN)) - _REFINED_WITHIN
        score, base_of = align_with_pairs(bases, background, models, model, region, to_refine)
        if not is_whole and score >= min(least, _LEAST_TO_WIDEN):
            region = _region(len(bases), columns, longest, base, column, columns)
            score, base_of = align_with_pairs(bases, background, models, model, region, least - _REFINED_WITHIN)
        matched = np.flatnonzero(base_of >= 0)
        start, stop = base_of[matched[0]], base_of[matched[-1]] + 1
        aligned.append((start, stop) if score >= least else (base, base + 1))
        if score >= least:
            matches.append((model, score, start, stop, matched[0], matched[-1] + 1))
    return matches


def search(bases: Bases, models: FamilyModels, most_evalue: float, searched: int | None = None) -> list[Hit]:
    """Every match with an E-value up to `most_evalue`, overlapping ones included.

    `searched` is the number of bases in the whole search, both strands counted, if this sequence is only a part of it.
    """
    if not models.families:
        return []
    chances = math.log2((searched or len(bases)) * len(models.families)) - _RARITY
    least = math.ceil(UNITS_PER_BIT * (chances - math.log2(most_evalue)))
    background, arrays, hits = background_scores(bases), models.for_kernels, {}
    leniency = min(2 * max(math.log2(_SHORT / len(bases)), 0), _MOST_LENIENCY)
    thresholds = [int(UNITS_PER_BIT * (bits - leniency)) for bits in (_LEAST_UNGAPPED, _LEAST_GAPPED)]
    for start in range(0, len(bases), _BASES_AT_ONCE):
        block = slice(start, start + _BASES_AT_ONCE + _BASES_SHARED)
        anchors = find_anchors(bases[block], background[block], arrays, models.ungapped_scores, *thresholds)
        anchors[:, 2] += start
        anchors = anchors[np.lexsort((-anchors[:, 1], anchors[:, 0]))]
        for model, score, first_base, stop, first, last in _align_anchors(bases, background, arrays, anchors, least):
            bits = score / UNITS_PER_BIT
            evalue = 2 ** (chances - bits)
            family, columns = models.families[model], int(models.lengths[model])
            cut_off = max(first - first_base, 0) + max(columns - last - (len(bases) - stop), 0)
            hits[model, first_base, stop] = Hit(
                family,
                first_base,
                stop,
                bits,
                evalue,
                (first, last),
                columns,
                is_from_alignment=bool(models.is_from_alignment[model]),
                reaches_gathering=bits >= _GATHERING_SHARE * family.gathering * (1 - cut_off / columns),
            )
    return list(hits.values())
