"""Folding any number of RNAs, in batches that are spread over processes."""

from collections.abc import Callable, Generator, Sequence
from functools import partial
from itertools import groupby
from typing import TypeVar

from stemloop.formats.records import Record, length_of
from stemloop.predictors.folded import Folded
from stemloop.predictors.folding import StructurePredictor, check_size, is_unwindowed
from stemloop.predictors.settings import FoldSettings
from stemloop.runtime.parallel import batches, ordered_map, progress

Result = TypeVar("Result")

_BASES_PER_TASK = 2000  # short RNAs go to a worker together


def unchanged(folded: Folded) -> Folded:
    """The `finish` for a caller that wants whole results."""
    return folded


def _has_two_strands(record: Record) -> bool:
    return record.cut > 0


def _fold_batch(settings: FoldSettings, finish: Callable[[Folded], Result], records: list[Record]) -> list[Result]:
    return [*map(finish, StructurePredictor(settings, _has_two_strands(records[0]))(records))]


def fold_records(
    records: Sequence[Record], settings: FoldSettings, threads: int, finish: Callable[[Folded], Result]
) -> Generator[Result, None, None]:
    """Each record folded and passed through `finish`, in order."""
    for record in records:
        check_size(record, settings.samples)
        is_unwindowed(record, settings)
    predictors = {kind: StructurePredictor(settings, kind) for kind in {*map(_has_two_strands, records)}}
    tasks = [task for _, run in groupby(records, _has_two_strands) for task in batches(run, length_of, _BASES_PER_TASK)]
    with progress(sum(map(length_of, records)), "nt") as advance:
        if threads == 1 or len(tasks) < 2 or settings.device == "gpu":  # a forked worker cannot use CUDA
            for task in tasks:
                yield from map(finish, predictors[_has_two_strands(task[0])](task, advance))
            return
        for predict in predictors.values():
            finish(*predict([Record("", "GGGGAAAACCCC" * 3)]))  # loads the compiled code once, before the workers fork
        for task, results in zip(
            tasks, ordered_map(partial(_fold_batch, settings, finish), tasks, threads), strict=True
        ):
            yield from results
            advance(sum(map(length_of, task)))
