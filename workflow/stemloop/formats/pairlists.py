"""CT and BPSEQ: one line a base, with the number of its partner."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.formats.fasta import without_energy
from stemloop.formats.records import Record, record_place, try_record
from stemloop.runtime.errors import InputError, located

CT_LINE = re.compile(r"\s*(\d+)\s+(\S)\s+\d+\s+\d+\s+(\d+)\s+-?\d+(\s+[-\d.]+)*\s*$")
BPSEQ_LINE = re.compile(r"\s*(\d+)\s+([^\s\d])\s+(\d+)\s*$")
_CT_HEADER = re.compile(r"\s*(\d+)(?:\s+(.*))?$")
_BROKEN_BASE_LINE = re.compile(r"\s*\d+\s+\S(\s|$)")


def _record(name: str, number: int, rows: list[re.Match[str]], declared: int | None = None) -> Record:
    with located(record_place(name, number)):
        for position, row in enumerate(rows, 1):
            if int(row[1]) != position:
                raise InputError(f"base {row[1]} stands where base {position} should")
            if int(row[3]) > len(rows) and declared in (None, len(rows)):
                raise InputError(f"base {position} pairs with {row[3]}, beyond the last base, {len(rows)}")
        if declared not in (None, len(rows)):
            raise InputError(f"its header announces {declared} bases but {len(rows)} follow")
        partners = np.array([int(row[3]) - 1 for row in rows], np.int32)
        positions = np.arange(len(rows))
        for base in np.nonzero((partners != UNPAIRED) & ((partners[partners] != positions) | (partners == positions)))[
            0
        ]:
            raise InputError(f"base {base + 1} pairs with {partners[base] + 1}, which does not pair with it in return")
    return try_record(name, number, "".join(row[2] for row in rows), partners)


def read_ct(lines: Iterable[str]) -> Iterator[Record]:
    entries: list[tuple[str, int, list[re.Match[str]]]] = []
    for line_number, line in enumerate(lines, 1):
        if entries and (row := CT_LINE.match(line)):
            entries[-1][2].append(row)
        elif header := _CT_HEADER.match(line):
            if entries and len(entries[-1][2]) < entries[-1][1] and _BROKEN_BASE_LINE.match(line):
                raise InputError(f"line {line_number} does not have the six columns of a CT file")
            title = without_energy(header[2] or "").split("\t")[0].strip("' ")
            entries.append((title, int(header[1]), []))
    for number, (title, declared, rows) in enumerate(entries, 1):
        yield _record(title, number, rows, declared)


def read_bpseq(lines: Iterable[str]) -> Iterator[Record]:
    entries: list[tuple[str, list[re.Match[str]]]] = []
    comments: list[str] = []
    for line_number, line in enumerate(lines, 1):
        if row := BPSEQ_LINE.match(line):
            if not entries or row[1] == "1":
                # A lone comment is the name; several are a database's notes.
                entries.append((comments[0] if len(comments) == 1 else "", []))
                comments = []
            entries[-1][1].append(row)
        elif _BROKEN_BASE_LINE.match(line):
            raise InputError(f"line {line_number} does not have the three columns of a BPSEQ file")
        elif line.startswith(("#", ">")):
            comments.append(line[1:].strip().removeprefix("Name:").strip())
    for number, (name, rows) in enumerate(entries, 1):
        yield _record(name, number, rows)


def format_ct(name: str, sequence: str, partners: PairTable) -> str:
    """A connectivity table. Positions count from 1, and a partner of 0 means unpaired."""
    length = len(sequence)
    lines = (
        f"{k:5d} {base} {k - 1:7d} {(k + 1) % (length + 1):5d} {partner + 1:5d} {k:5d}\n"
        for k, (base, partner) in enumerate(zip(sequence, partners.tolist(), strict=True), 1)
    )
    return f"{length:5d}  {name}\n" + "".join(lines)


def format_bpseq(name: str, sequence: str, partners: PairTable) -> str:
    """A line for each base: its position from 1, its letter, and its partner or 0."""
    lines = (
        f"{k} {base} {partner + 1}\n"
        for k, (base, partner) in enumerate(zip(sequence, partners.tolist(), strict=True), 1)
    )
    return f"# {name}\n" + "".join(lines)
