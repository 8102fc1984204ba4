"""Folding many sets on several cores."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from stemloop.comparative.folding import FoldedSet, fold_set
from stemloop.comparative.sets import RnaSet, given_columns
from stemloop.formats.records import length_of
from stemloop.predictors.folding import StructurePredictor
from stemloop.predictors.settings import FoldSettings
from stemloop.runtime.parallel import ordered_map, progress

_LARGE = 10_000  # bases; such a set gets all the cores, and smaller ones get one each


def _bases(rnas: RnaSet) -> int:
    return sum(map(length_of, rnas.records))


def fold_sets(
    sets: Sequence[RnaSet], settings: FoldSettings, keeps_alignment: bool, threads: int
) -> Iterator[FoldedSet]:
    for rnas in sets:
        given_columns(rnas, keeps_alignment)  # any refusal comes before the work
    StructurePredictor(settings)  # loads the library once, before the workers fork
    with progress(len(sets), "set") as advance:
        for is_large, run in groupby(sets, lambda rnas: _bases(rnas) > _LARGE):
            within, across = (threads, 1) if is_large else (1, threads)
            fold = partial(fold_set, settings=settings, keeps_alignment=keeps_alignment, threads=within)
            for folded in ordered_map(fold, list(run), across):
                yield folded
                advance(1)
