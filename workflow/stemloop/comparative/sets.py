"""Sets of related RNAs, as users' files hold them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.reader import is_stockholm, make_ids_unique, stream_file
from stemloop.formats.records import Record, length_of
from stemloop.formats.stockholm import read_alignments
from stemloop.formats.suffixes import SUFFIXES
from stemloop.formats.text import files_in, read_lines, uncompressed_name
from stemloop.runtime.errors import InputError, located

LONGEST_MEMBER = 5000  # bases
MOST_MEMBERS = 50_000


class RnaSet(NamedTuple):
    name: str
    records: list[Record]


def _sets_of_file(path: Path) -> Iterator[RnaSet]:
    if is_stockholm(path):
        with located(path):
            for family, rows in read_alignments(read_lines(path)):
                if fault := next(
                    (row.fault for row in rows if row.fault), None if rows else "an alignment has no rows"
                ):
                    raise InputError(fault)
                yield RnaSet(family.name or family.accession, rows)
        return
    by_family = defaultdict(list)
    for record in stream_file(path):
        by_family[record.family].append(record)
    yield from (RnaSet(*group) for group in by_family.items())


def read_sets(inputs: Iterable[Path]) -> list[RnaSet]:
    """A set without a name is called after its file. Names are unique, and so are ids across all the sets."""
    sets = []
    for path in files_in(inputs, SUFFIXES):
        if not (own := list(_sets_of_file(path))):
            raise InputError(f"{path}: it holds no sequence")
        sets += [RnaSet(" ".join((name or uncompressed_name(path).stem).split()), records) for name, records in own]
    names = [Record(rnas.name, "") for rnas in sets]
    make_ids_unique(names)
    make_ids_unique([record for rnas in sets for record in rnas.records])
    return [rnas._replace(name=name.id) for rnas, name in zip(sets, names, strict=True)]


def given_columns(rnas: RnaSet, keeps_alignment: bool) -> list[NDArray[np.bool_] | None]:
    """For each member, the columns of the user's alignment that hold its bases; None if the set is not aligned.

    This also refuses a set that cannot be folded.
    """
    records = rnas.records
    if len(records) > MOST_MEMBERS:
        raise InputError(f"the set {rnas.name!r} has {len(records):,} members; the limit is {MOST_MEMBERS:,}")
    if length_of(longest := max(records, key=length_of)) > LONGEST_MEMBER:
        raise InputError(
            f"record {longest.id!r} has {length_of(longest):,} bases; the limit for a member is {LONGEST_MEMBER:,}"
        )
    columns = [np.ones(length_of(record), np.bool_) if record.columns is None else record.columns for record in records]
    if len({len(own) for own in columns}) == 1 and (keeps_alignment or not all(own.all() for own in columns)):
        return [*columns]
    if keeps_alignment:
        raise InputError(f"the rows of the set {rnas.name!r} differ in length, so it has no alignment to keep")
    return [None] * len(records)
