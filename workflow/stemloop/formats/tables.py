"""Delimited tables: read as spreadsheets save them, and written so that text stays text."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from stemloop.errors import InputError

csv.field_size_limit(2**31 - 1)  # one cell may hold a whole RNA

SEPARATORS = "\t,;| "
_LINES_SEARCHED_FOR_HEADER = 100
_BLOCK = 10_000
_FORMULA = re.compile(r"'*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"[+-][0-9.]*")  # such as the labels -1 and +, which are no formulas

Columns = Mapping[str, Sequence[str]]  # our name for a column: the headings it may have, best first


@dataclass(frozen=True)
class Header:
    line: int  # counted from 0; -1 for a table that has none
    separator: str
    width: int
    places: dict[str, int]


def _split_rows(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    """A block at a time, so that a table of any size streams."""
    while block := list(islice(lines, _BLOCK)):
        quotes = sum(line.count('"') for line in block)
        while quotes % 2 and len(block) < 2 * _BLOCK and (line := next(lines, None)) is not None:
            block.append(line)  # a quoted cell may hold line breaks
            quotes += line.count('"')
        ended = (f"{line.strip() if separator == ' ' else line}\n" for line in block)
        try:
            yield from list(csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            if separator != "\t":
                raise InputError('a quotation mark (") is not closed where its cell ends') from None
            yield from (line.split("\t") for line in block)  # TSV is often written without quoting


def _heading(cell: str) -> str:
    return re.sub(r"\(.*\)|[^a-z0-9]", "", cell.lower())


def find_header(lines: Sequence[str], columns: Columns, key: str) -> Header | None:
    """The line that heads column `key`, below any title."""
    found = []
    for number, line in enumerate(lines[:_LINES_SEARCHED_FOR_HEADER]):
        for separator in SEPARATORS:
            cells = line.split() if separator == " " else line.split(separator)
            headings = [_heading(cell) for cell in cells]
            places = {
                name: headings.index(known[0])
                for name, choices in columns.items()
                if (known := [choice for choice in choices if choice in headings])
            }
            if key in places and (separator != " " or len(places) > 1):
                found.append((Header(number, separator, len(cells), places), headings))
    if not found:
        return None
    # A title can hold the word too, but has fewer of our columns.
    header, headings = max(found, key=lambda candidate: len(candidate[0].places))
    for place in header.places.values():
        if headings.count(headings[place]) > 1:
            raise InputError(f"line {header.line + 1} has two columns named {headings[place]!r}")
    return header


def table_rows(lines: Iterable[str], header: Header) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not empty, with its line number. A cell that is absent is ""."""
    body = iter(lines)
    above = ["", *islice(body, header.line + 1)]
    header_cells = [cell.strip(' "') for cell in above[-1].split(header.separator)]
    for number, row in enumerate(_split_rows(body, header.separator), header.line + 2):
        cells = [cell.strip() for cell in row]
        if not any(cells) or cells == header_cells or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        if any(cells[header.width :]):
            raise InputError(f"line {number} has {len(cells)} cells but the header has {header.width}")
        cells += [""] * (header.width - len(cells))
        yield number, {name: as_typed(cells[place]) for name, place in header.places.items()}


def as_typed(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def guarded(text: str) -> str:
    """What a spreadsheet would run as a formula gets a leading apostrophe, which `as_typed` removes."""
    return "'" + text if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def text_cell(text: str) -> str:
    """Users' text as a TSV cell."""
    text = guarded(text)
    return '"' + text.replace('"', '""') + '"' if '"' in text or "\t" in text else text


def read_result_rows(path: Path) -> Iterator[dict[str, str]]:
    """Stream a TSV that stemloop wrote."""
    with path.open(encoding="utf-8", newline="") as handle:
        for row in csv.DictReader(handle, delimiter="\t"):
            yield {name: as_typed(cell) for name, cell in row.items()}
