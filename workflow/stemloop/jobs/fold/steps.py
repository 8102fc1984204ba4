"""`fold`: the inputs are read and split into shards, and each shard is folded into tables of its own."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from stemloop.formats.records import Record, length_of
from stemloop.formats.tables import read_result_rows
from stemloop.jobs.fold.files import ACCESSIBILITY, FoldTables
from stemloop.jobs.fold.inputs import announce_method, read_inputs
from stemloop.jobs.fold.options import FoldInputs, FoldOptions, ShardOptions
from stemloop.jobs.fold.tables import format_rows, write_tables
from stemloop.predictors.folding import chosen_decoder
from stemloop.predictors.loading import describe_predictor
from stemloop.predictors.many import fold_records
from stemloop.runtime.parallel import batches
from stemloop.runtime.provenance import write_run_record
from stemloop.runtime.stored import restore_list, store


def split_inputs(shards: Path, options: FoldInputs, shard_bases: int) -> None:
    records = read_inputs(options)
    shards.mkdir(parents=True)
    for number, shard in enumerate(batches(records, length_of, shard_bases)):
        store(shard, shards / f"{number:06d}.pickle")


def fold_shard(shard: Path, folder: Path, options: ShardOptions, threads: int) -> None:
    folder.mkdir(parents=True)
    records, paths = (
        restore_list(shard, Record),
        FoldTables.within(folder).named() | {"accessibility": folder / ACCESSIBILITY},
    )
    announce_method(records, options)
    finish = partial(format_rows, tables=[*paths], min_probability=options.min_probability)
    write_tables(paths, fold_records(records, options, threads, finish))


def record_run(binding: Path, structures: Path, record: Path, options: FoldOptions) -> None:
    """`method` is that of the single strands, if there are any."""
    duplexes, rnas = (sum(1 for _ in read_result_rows(table)) for table in (binding, structures))
    method, own_decoder = describe_predictor(options.method_for(duplexes == rnas), options.model)
    decoder = asdict(chosen_decoder(options, own_decoder))
    facts: dict[str, Any] = {"method": method, "decoder": decoder, "conditions": options.unusual, "duplexes": duplexes}
    write_run_record(record, "fold", options, ("numpy", "numba", "torch", "ViennaRNA"), **facts)
