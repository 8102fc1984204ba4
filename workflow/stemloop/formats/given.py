"""RNAs as the Python calls take them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from stemloop.formats.reader import make_ids_unique, read_records
from stemloop.formats.records import Record, make_record, refuse_two_strands
from stemloop.runtime.errors import InputError

Sequences = str | Mapping[str, str] | Iterable[str | Record]


def read(*paths: str | os.PathLike[str]) -> list[Record]:
    """The RNAs in files or folders of any format that `stemloop fold` takes."""
    return read_records(map(Path, paths), two_strands=True)


def as_records(sequences: Sequences, *, two_strands: bool = False) -> list[Record]:
    if isinstance(sequences, str | Record):
        sequences = [sequences]
    if not isinstance(sequences, Iterable) or isinstance(sequences, bytes):
        hint = "; read a file with stemloop.read(path)" if isinstance(sequences, os.PathLike) else ""
        raise InputError(f"the sequences are a {type(sequences).__name__}, not text or a list{hint}")
    named: Iterable[tuple[Any, Any]] = (
        sequences.items() if isinstance(sequences, Mapping) else (("", item) for item in sequences)
    )
    records = []
    for number, (name, item) in enumerate(named, 1):
        if not isinstance(item, str | Record):
            raise InputError(f"sequence {number} is a {type(item).__name__}, not text")
        record = replace(item) if isinstance(item, Record) else make_record(str(name), number, item)
        record.id = record.id or f"sequence_{number}"
        if not two_strands:
            refuse_two_strands(record)
        records.append(record)
    make_ids_unique(records)
    return records
