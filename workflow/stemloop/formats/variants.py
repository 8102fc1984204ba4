"""Variants of an RNA, as papers and HGVS write them: C51U, 51C>T, 51del, 51_53del, 51_52insAC, and C51U+G20A."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import UNPAIRED, Constraint
from stemloop.formats.evidence import RnaFinder
from stemloop.formats.records import Record
from stemloop.formats.tables import find_header, table_rows
from stemloop.formats.text import read_lines
from stemloop.runtime.errors import InputError, located

EVERY_SUBSTITUTION = "all"
INSERTED = -1

_BASES = "[ACGU]"
_PLACES = r"(?P<start>\d+)(?:[_-]" + _BASES + r"?(?P<end>\d+))?"
_FORMS = [
    re.compile(rf"(?P<old>{_BASES}+)(?P<start>\d+)(?P<new>{_BASES}+)"),
    re.compile(rf"(?P<start>\d+)(?P<old>{_BASES}+)>(?P<new>{_BASES}+)"),
    re.compile(rf"(?P<first>{_BASES})?{_PLACES}DEL(?P<old>{_BASES}*)(?:INS(?P<new>{_BASES}+))?"),
    re.compile(rf"(?:DEL|Δ)(?P<first>{_BASES})?{_PLACES}"),
    re.compile(rf"(?P<first>{_BASES})?{_PLACES}INS(?P<inserted>{_BASES}+)"),
]
_EXAMPLES = "C51U, 51C>U, 51del, 51_53del, 51_52insAC, or several joined by +"


class Edit(NamedTuple):
    """The bases [start, stop), counted from 0, become `new`."""

    start: int
    stop: int
    new: str


@dataclass(frozen=True)
class Variant:
    name: str
    edits: tuple[Edit, ...]  # in order of place

    def applied(self, record: Record, start: int, stop: int) -> tuple[Record, NDArray[np.int64]]:
        """That stretch of the RNA with the edits, and for each of its bases the place that it had, or INSERTED."""
        letters, places, cut, done = "", list[int](), record.cut, start
        for edit in (*self.edits, Edit(stop, stop, "")):
            kept = min(edit.stop - edit.start, len(edit.new))
            letters += record.sequence[done : edit.start] + edit.new
            places += [*range(done, edit.start + kept), *[INSERTED] * (len(edit.new) - kept)]
            cut += (len(edit.new) - edit.stop + edit.start) * (edit.stop <= record.cut)
            done = edit.stop
        source = np.where(np.array(places) == INSERTED, INSERTED, np.array(places) - start)
        constraint = record.constraint and _carried_over(record.constraint.window(start, stop), source)
        return Record(
            f"{record.id} {self.name}".strip(), letters, constraint=constraint, cut=cut if record.cut else 0
        ), source


def _carried_over(constraint: Constraint, source: NDArray[np.int64]) -> Constraint:
    """An inserted base is free, and so is one whose forced partner was deleted."""
    place_of = np.full(len(constraint.forced) + 1, UNPAIRED, np.int32)
    place_of[source[source != INSERTED]] = np.flatnonzero(source != INSERTED)
    had = np.append(constraint.forced, UNPAIRED)[source]
    is_free = (source == INSERTED) | ((had != UNPAIRED) & (place_of[had] == UNPAIRED))
    allowed = (constraint.may_open, constraint.may_close, constraint.may_stay_unpaired)
    return Constraint(place_of[had], *(own[source] | is_free for own in allowed))


def substitutions(sequence: str, places: Iterable[int]) -> Iterator[Variant]:
    for place in places:
        for base in "ACGU".replace(sequence[place], ""):
            yield Variant(f"{sequence[place]}{place + 1}{base}", (Edit(place, place + 1, base),))


def _edit(text: str, sequence: str) -> Edit:
    found = next(filter(None, (form.fullmatch(text.upper().replace("T", "U")) for form in _FORMS)), None)
    if found is None:
        raise InputError(f"it is not written as a variant, such as {_EXAMPLES}")
    parts = {key: value for key, value in found.groupdict().items() if value}
    start = int(parts["start"]) - 1
    stop = int(parts.get("end", start + max(len(parts.get("old", "")), 1)))
    if not (-("inserted" in parts) <= start < stop <= len(sequence) + ("inserted" in parts and "end" in parts)):
        raise InputError(f"it lies outside the RNA's {len(sequence):,} bases")
    for stated in filter(None, (parts.get("first"), parts.get("old"))):
        if (real := sequence[start : start + len(stated)]) != stated:
            raise InputError(f"position {start + 1} holds {real}, not {stated}; positions count from 1")
    if "inserted" not in parts:
        return Edit(start, stop, parts.get("new", ""))
    if stop - start > 2:
        raise InputError("an insertion lies between two neighbours, as in 51_52insAC")
    return Edit(start + 1, start + 1, parts["inserted"])


def parse_variant(text: str, record: Record) -> Variant:
    with located(f"variant {text!r} of {record.id!r}"):
        if re.match(r"[cgm]\.", text):
            raise InputError("c. and g. count along a coding sequence or a genome; count from this RNA's first base")
        parts = re.split(r"[+/;,\s]+", re.sub(r"^[rn]\.", "", text).strip("[]"))
        edits = sorted(_edit(part, record.sequence) for part in parts)
        if any(one.stop > other.start or one == other for one, other in pairwise(edits)):
            raise InputError("two of its changes overlap")
        strands = ((0, record.cut), (record.cut, len(record.sequence))) if record.cut else ((0, len(record.sequence)),)
        within = [[edit for edit in edits if start <= edit.start and edit.stop <= stop] for start, stop in strands]
        if sum(map(len, within)) < len(edits):
            raise InputError("it reaches across the two strands")
        for (start, stop), own in zip(strands, within, strict=True):
            if sum(edit.stop - edit.start - len(edit.new) for edit in own) == stop - start:
                raise InputError("it leaves no base")
    return Variant(text, tuple(edits))


def read_variant_table(path: Path) -> list[str]:
    """As `id:variant`, from a table with a `variant` column, and an `id` column if there are several RNAs."""
    with located(path):
        lines = list(read_lines(path))
        header = find_header(
            lines, {"variant": ("variant", "variants", "mutation"), "id": ("id", "rna", "name")}, "variant"
        )
        if header is None:
            raise InputError("it has no column headed variant")
        return [f"{row.get('id', '')}:{row['variant']}".removeprefix(":") for _, row in table_rows(lines, header)]


def variants_by_rna(entries: Sequence[str], records: Sequence[Record]) -> dict[str, list[Variant]]:
    """By id. An entry is `id:variant`; the id may be left out if there is one RNA, or to ask for `all` of each."""
    find, found = RnaFinder(records), dict[str, dict[str, Variant]]()
    for entry in entries:
        name, _, text = (part.strip() for part in entry.rpartition(":"))
        is_all = text.lower() == EVERY_SUBSTITUTION
        if not name and not is_all and len(records) > 1:
            raise InputError(
                f"variant {text!r}: there are several RNAs, so name one, as in {records[0].id.split()[0]}:{text}"
            )
        for record in [find([name], is_only_one=False)] if name else records:
            own = (
                substitutions(record.sequence, range(len(record.sequence))) if is_all else [parse_variant(text, record)]
            )
            found.setdefault(record.id, {}).update((variant.name, variant) for variant in own)
    return {name: [*variants.values()] for name, variants in found.items()}
