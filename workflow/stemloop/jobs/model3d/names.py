"""The RNAs that `model3d` takes, and the names of their files."""

import re
from collections.abc import Sequence
from pathlib import Path

from stemloop.formats.reader import read_records
from stemloop.formats.records import Record
from stemloop.runtime.errors import InputError

MIN_LENGTH, MAX_LENGTH = 4, 1000
_LONGEST_NAME = 60


def read_targets(inputs: Sequence[str]) -> list[Record]:
    records = read_records(map(Path, inputs))
    for record in records:
        if not MIN_LENGTH <= (length := len(record.sequence)) <= MAX_LENGTH:
            raise InputError(f"record {record.id!r} has {length:,} bases; model3d takes {MIN_LENGTH} to {MAX_LENGTH:,}")
    return records


def file_stem(name: str) -> str:
    """The first word, in characters that are safe in any path."""
    return re.sub(r"[^\w.+-]", "_", name.split()[0]).lstrip(".-+")[:_LONGEST_NAME] or "rna"


def file_names(records: Sequence[Record]) -> list[str]:
    """No two are alike, even to a file system that ignores case."""
    names, taken = [], set()
    for stem in (file_stem(record.id) for record in records):
        name, number = stem, 1
        while name.casefold() in taken:
            name = f"{stem}_{(number := number + 1)}"
        taken.add(name.casefold())
        names.append(name)
    return names
