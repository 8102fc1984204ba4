"""One RNA, whichever file it came from."""

from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import GAPS, clean_sequence
from stemloop.formats.dotbracket import Constraint, PairTable, parse_structure, restrict
from stemloop.formats.notation import is_unavailable, read_notation
from stemloop.formats.text import decoded, tidy_name
from stemloop.runtime.errors import InputError

Reactivity = NDArray[np.float64]  # one value a base; NaN where there is none


@dataclass
class Record:
    id: str
    sequence: str
    structure: PairTable | None = None
    family: str = ""
    style: str = ""
    reactivity: Reactivity | None = None
    constraint: Constraint | None = None
    columns: NDArray[np.bool_] | None = None  # of a row with gaps: which of its columns hold a base
    cut: int = 0  # of two strands written A&B, the length of the first; `sequence` holds both, without the &
    label: str | None = None  # None unless it came from a table with that column
    is_from_table: bool = False
    fault: str = ""  # why it could not be read; only `curate` ever sees such a record
    remark: str = ""  # what of the input was not used, for a warning


def length_of(record: Record) -> int:
    return len(record.sequence)


def record_place(name: str, number: int) -> str:
    return f"record {name!r}" if name else f"record {number}"


def make_record(
    name: str,
    number: int,
    letters: str,
    structure: str | PairTable | None = None,
    *,
    family: str = "",
    style: str = "",
    reactivity: Reactivity | None = None,
    constraint: str | None = None,
) -> Record:
    """A checked record from text as it was written. Alignment gaps leave the sequence and all that runs along it."""
    if is_unavailable(letters):
        return Record(tidy_name(name), "", remark="left out, as the file says that they have no sequence")
    if "&" in letters:
        return _two_strands(name, number, letters, structure, family, style, reactivity, constraint)
    try:
        letters, remark, is_reversed = read_notation("".join(decoded(letters).split()))
        if is_reversed and not (structure is None and reactivity is None and constraint is None):
            raise InputError("it is written from 3' to 5'; write it, and all that runs along it, from 5' to 3'")
        record = Record(tidy_name(decoded(name)), clean_sequence(letters), family=family, style=style, remark=remark)
        length = len(record.sequence)

        def ungapped(what: str, size: int) -> NDArray[np.bool_]:
            if size == length:
                return np.ones(length, np.bool_)
            if size != len(letters):
                raise InputError(f"the {what} covers {size} positions but the sequence has {length}")
            return ~np.isin(np.frombuffer(letters.encode(), np.uint8), list(GAPS.encode()))

        if len(letters) != length:
            record.columns = ungapped("row", len(letters))
        if structure is not None:
            table = parse_structure(structure) if isinstance(structure, str) else structure
            record.structure = table if len(table) == length else restrict(table, ungapped("structure", len(table)))
        if reactivity is not None:
            record.reactivity = reactivity[ungapped("reactivity", len(reactivity))]
        if constraint is not None:
            kept = ungapped("constraint", len(constraint))
            record.constraint = Constraint.parse("".join(compress(constraint, kept)))
        return record
    except InputError as error:  # `located` would cost a tenth of the time that a short record takes
        raise InputError(f"{record_place(name, number)}: {error}") from None


def _two_strands(
    name: str,
    number: int,
    letters: str,
    structure: str | PairTable | None,
    family: str,
    style: str,
    reactivity: Reactivity | None,
    constraint: str | None,
) -> Record:
    if letters.count("&") > 1:
        raise InputError(f"{record_place(name, number)}: it has {letters.count('&') + 1} strands; the limit is two")
    first, second = (make_record(name, number, strand) for strand in letters.split("&"))
    structure = structure.replace("&", "") if isinstance(structure, str) else structure
    along: dict[str, Any] = {"reactivity": reactivity, "constraint": constraint and constraint.replace("&", "")}
    joined = make_record(name, number, first.sequence + second.sequence, structure, family=family, style=style, **along)
    return replace(joined, cut=len(first.sequence), remark=first.remark or second.remark)


def with_cut(text: str, cut: int) -> str:
    """A sequence or structure as it is written."""
    return f"{text[:cut]}&{text[cut:]}" if cut else text


def refuse_two_strands(record: Record) -> None:
    if record.cut:
        raise InputError(f"record {record.id!r} has two strands, joined by &, which only fold takes")


def try_record(name: str, number: int, *parts: Any, **named_parts: Any) -> Record:
    """`make_record`, with an error kept in the record so that the rest of the file can still be read."""
    try:
        return make_record(name, number, *parts, **named_parts)
    except InputError as error:
        return Record(tidy_name(name), "", fault=str(error))
