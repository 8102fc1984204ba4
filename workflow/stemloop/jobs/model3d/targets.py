"""The RNAs that `model3d` takes."""

from collections.abc import Sequence
from pathlib import Path

from stemloop.formats.reader import read_records
from stemloop.formats.records import Record
from stemloop.runtime.errors import InputError

MIN_LENGTH, MAX_LENGTH = 4, 1000


def read_targets(inputs: Sequence[str]) -> list[Record]:
    records = read_records(map(Path, inputs))
    for record in records:
        if not MIN_LENGTH <= (length := len(record.sequence)) <= MAX_LENGTH:
            raise InputError(f"record {record.id!r} has {length:,} bases; model3d takes {MIN_LENGTH} to {MAX_LENGTH:,}")
    return records
