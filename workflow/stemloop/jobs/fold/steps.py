"""`fold`: the inputs are read and split into shards, and each shard is folded into tables of its own."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from stemloop.formats.evidence import add_constraints, add_reactivities
from stemloop.formats.reader import read_records
from stemloop.formats.records import Record, length_of
from stemloop.jobs.fold.files import FoldTables
from stemloop.jobs.fold.options import FoldInputs, FoldOptions, ShardOptions
from stemloop.jobs.fold.tables import format_rows, write_tables
from stemloop.predictors.folding import check_size, chosen_decoder
from stemloop.predictors.loading import describe_predictor
from stemloop.predictors.many import fold_records
from stemloop.runtime.parallel import batches
from stemloop.runtime.provenance import write_run_record
from stemloop.runtime.stored import restore_list, store


def split_inputs(shards: Path, options: FoldInputs, shard_bases: int) -> None:
    records = read_records(map(Path, options.inputs))
    add_reactivities(records, map(Path, options.reactivities))
    add_constraints(records, map(Path, options.constraints))
    for record in records:
        check_size(record, 0)
    shards.mkdir(parents=True)
    for number, shard in enumerate(batches(records, length_of, shard_bases)):
        store(shard, shards / f"{number:06d}.pickle")


def fold_shard(shard: Path, folder: Path, options: ShardOptions, threads: int) -> None:
    folder.mkdir(parents=True)
    finish = partial(format_rows, min_probability=options.min_probability)
    write_tables(FoldTables.within(folder), fold_records(restore_list(shard, Record), options, threads, finish))


def record_run(record: Path, options: FoldOptions) -> None:
    method, own_decoder = describe_predictor(options.method, options.model)
    decoder = asdict(chosen_decoder(options, own_decoder))
    write_run_record(record, "fold", options, ("numpy", "numba", "torch", "ViennaRNA"), method=method, decoder=decoder)
