"""`fold`: from sequence files to tables, in the steps that the workflow scatters and gathers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from typing import TypeVar

from stemloop.config import Config
from stemloop.formats.evidence import add_constraints, add_reactivities
from stemloop.formats.reader import read_records
from stemloop.formats.records import Record, length_of
from stemloop.jobs.fold_tables import format_rows, read_parts, write_tables
from stemloop.jobs.stored import restore, store
from stemloop.parallel import batches, ordered_map, progress
from stemloop.predictors.folding import Folded, Folder, FoldSettings, check_size
from stemloop.predictors.loading import describe_predictor
from stemloop.provenance import write_run_record

Result = TypeVar("Result")

_BASES_PER_TASK = 2000


def settings_from(options: Config) -> FoldSettings:
    return FoldSettings(**{field.name: options[field.name] for field in fields(FoldSettings)})


def _fold_batch(settings: FoldSettings, finish: Callable[[Folded], Result], records: list[Record]) -> list[Result]:
    return [*map(finish, Folder(settings)(records))]


def fold_records(
    records: Sequence[Record], settings: FoldSettings, threads: int, finish: Callable[[Folded], Result]
) -> Iterator[Result]:
    """Each record folded and passed through `finish`, in order."""
    for record in records:
        check_size(record, settings.samples)
    folder = Folder(settings)
    tasks = list(batches(records, length_of, _BASES_PER_TASK))
    with progress(sum(map(length_of, records)), "nt") as advance:
        if threads == 1 or len(tasks) < 2 or settings.device == "gpu":  # a forked worker cannot use CUDA
            yield from (finish(folded) for task in tasks for folded in folder(task, advance))
            return
        folder([Record("", "GGGGAAAACCCC" * 3)])  # loads the compiled code once, before the workers fork
        for task, results in zip(
            tasks, ordered_map(partial(_fold_batch, settings, finish), tasks, threads), strict=True
        ):
            yield from results
            advance(sum(map(length_of, task)))


def read_inputs(sources: Config) -> list[Record]:
    records = read_records(map(Path, sources["inputs"]))
    add_reactivities(records, map(Path, sources["reactivities"]))
    add_constraints(records, map(Path, sources["constraints"]))
    return records


def fold_to_tables(records: Sequence[Record], folder: Path, options: Config, threads: int) -> None:
    finish = partial(format_rows, min_probability=options["min_probability"])
    write_tables(folder, fold_records(records, settings_from(options), threads, finish))


def record_run(record: Path, options: Config, model: Path | None = None) -> None:
    method, decoder = describe_predictor(options["method"], model or options["model"])
    write_run_record(
        record,
        "fold",
        options,
        ("numpy", "numba", "torch", "ViennaRNA"),
        method=method,
        decoder=asdict(settings_from(options).decoder_over(decoder)),
    )


def split_inputs(shards: Path, sources: Config, shard_bases: int) -> None:
    records = read_inputs(sources)
    for record in records:
        check_size(record, 0)
    shards.mkdir(parents=True)
    for number, shard in enumerate(batches(records, length_of, shard_bases)):
        store(shard, shards / f"{number:06d}.pickle")


def fold_shard(shard: Path, tables: Path, options: Config, threads: int, model: Path | None = None) -> None:
    fold_to_tables(restore(shard), tables, options | {"model": model and str(model)}, threads)


def gather_shards(parts: Sequence[Path], structures: Path) -> None:
    write_tables(structures.parent, read_parts(parts))
