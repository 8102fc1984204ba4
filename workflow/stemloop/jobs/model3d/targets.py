"""The RNAs that `model3d` takes."""

import re
from collections.abc import Sequence
from pathlib import Path

from stemloop.formats.file_names import file_names, file_stem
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


def model_stems(records: Sequence[Record]) -> list[str]:
    """What each RNA's files are called. No RNA takes the name of another's lower-ranked model."""
    return file_names(re.sub(r"(?i)\.(rank\d+)$", r"_\1", file_stem(record.id)) for record in records)
