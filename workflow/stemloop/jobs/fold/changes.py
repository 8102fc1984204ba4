"""`fold`: each RNA against its variants, and against itself under other reactivities."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from stemloop.formats.evidence import add_reactivities
from stemloop.formats.records import Record
from stemloop.formats.variants import read_variant_table, variants_by_rna
from stemloop.jobs.fold.files import ChangeTables
from stemloop.jobs.fold.options import ChangeOptions
from stemloop.jobs.fold.tables import variant_base_rows, variant_row, with_id, write_tables
from stemloop.predictors.changes import Change, probing_changes, variant_changes
from stemloop.runtime.stored import restore_list


def without_reactivities(records: Sequence[Record]) -> list[Record]:
    return [replace(record, reactivity=None) for record in records]


def find_changes(
    records: Sequence[Record], others: Sequence[Record], options: ChangeOptions, threads: int
) -> Iterator[Change]:
    """`others` are the same RNAs, of which some have the other reactivities."""
    entries = [
        *options.variants,
        *(entry for path in options.variant_tables for entry in read_variant_table(Path(path))),
    ]
    variants = variants_by_rna(entries, records)
    yield from probing_changes(
        [two for two in zip(records, others, strict=True) if two[1].reactivity is not None], options, threads
    )
    for record in records:
        if record.id in variants:
            yield from variant_changes(record, variants[record.id], options, options.rank_variants, threads)


def changes_from_files(records: Sequence[Record], options: ChangeOptions, threads: int) -> Iterator[Change]:
    add_reactivities(others := without_reactivities(records), map(Path, options.other_reactivities))
    return find_changes(records, others, options, threads)


def write_changes(shards: Path, tables: ChangeTables, options: ChangeOptions, threads: int) -> None:
    records = [record for shard in sorted(shards.glob("*.pickle")) for record in restore_list(shard, Record)]
    changes = changes_from_files(records, options, threads)
    write_tables(
        tables.named(),
        ([with_id(own.id, [variant_row(own)]), with_id(own.id, variant_base_rows(own))] for own in changes),
    )
