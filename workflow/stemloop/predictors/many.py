"""Folding any number of RNAs, in batches that are spread over processes."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from stemloop.formats.records import Record, length_of
from stemloop.predictors.folding import Folded, StructurePredictor, check_size
from stemloop.predictors.settings import FoldSettings
from stemloop.runtime.parallel import batches, ordered_map, progress

Result = TypeVar("Result")

_BASES_PER_TASK = 2000  # short RNAs go to a worker together


def _fold_batch(settings: FoldSettings, finish: Callable[[Folded], Result], records: list[Record]) -> list[Result]:
    return [*map(finish, StructurePredictor(settings)(records))]


def fold_records(
    records: Sequence[Record], settings: FoldSettings, threads: int, finish: Callable[[Folded], Result]
) -> Iterator[Result]:
    """Each record folded and passed through `finish`, in order."""
    for record in records:
        check_size(record, settings.samples)
    predict = StructurePredictor(settings)
    tasks = list(batches(records, length_of, _BASES_PER_TASK))
    with progress(sum(map(length_of, records)), "nt") as advance:
        if threads == 1 or len(tasks) < 2 or settings.device == "gpu":  # a forked worker cannot use CUDA
            yield from (finish(folded) for task in tasks for folded in predict(task, advance))
            return
        predict([Record("", "GGGGAAAACCCC" * 3)])  # loads the compiled code once, before the workers fork
        for task, results in zip(
            tasks, ordered_map(partial(_fold_batch, settings, finish), tasks, threads), strict=True
        ):
            yield from results
            advance(sum(map(length_of, task)))
