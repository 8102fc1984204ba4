"""Delimited tables: read as spreadsheets save them, and written so that text stays text."""

import csv
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, takewhile
from pathlib import Path

from stemloop.formats.text import UNDECODED_BYTE, decoded
from stemloop.formats.workbook import SHEET_END, split_sheets
from stemloop.runtime.errors import InputError, located

log = logging.getLogger(__name__)

csv.field_size_limit(2**31 - 1)  # one cell may hold a whole RNA

SEPARATORS = "\t,;| "
_LINES_SEARCHED_FOR_HEADER = 100
_ROWS_TO_TELL_LAYOUT = 20
_LONGEST_HEADING = 200
_BLOCK = 10_000
_MARKDOWN_RULE = re.compile(r"[\s|]*:?---[-:|\s]*")
_FORMULA = re.compile(r"'*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"[+-][0-9.]*")  # such as the labels -1 and +, which are no formulas

Columns = Mapping[str, Sequence[str]]  # our name for a column: the headings it may have, best first


@dataclass(frozen=True)
class Header:
    line: int  # counted from 0; -1 for a table that has none
    separator: str
    width: int
    places: dict[str, int]
    headings: tuple[str, ...] = ()  # as written, one a column
    has_row_names: bool = False  # R writes them in a first column that has no cell in the header
    find_again: "Callable[[Sequence[str]], Header | None] | None" = None  # for a workbook's other sheets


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


def split_line(line: str, separator: str) -> list[str]:
    if '"' in line:
        cells = next(
            csv.reader([line.strip() if separator == " " else line], delimiter=separator, skipinitialspace=True)
        )
    else:
        cells = line.split() if separator == " " else line.split(separator)
    return [cell.strip() for cell in cells]


def plain_heading(cell: str) -> str:
    """Without case, punctuation, or units in brackets."""
    if len(cell) > _LONGEST_HEADING:  # such as a whole RNA, which would take long to clean
        return ""
    return re.sub(rf"\(.*\)|(?<=.)\[.*\]|{UNDECODED_BYTE.pattern}|[^a-z0-9]", "", cell.lower())


def lines_below(lines: Sequence[str], number: int) -> list[str]:
    """The first rows under a line, from which the table's layout is told."""
    rows: list[str] = []
    for line in islice(lines, number + 1, None):
        if line.startswith(SHEET_END) or len(rows) == _ROWS_TO_TELL_LAYOUT:
            break
        if line.strip(SEPARATORS) and not line.startswith(("#", "```")) and not _MARKDOWN_RULE.fullmatch(line):
            rows.append(line)
    return rows


def possible_headers(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The lines at the top of the file, or of each sheet, with their numbers."""
    start = 0
    for number, line in enumerate(islice(lines, _BLOCK)):
        if line.startswith(SHEET_END):
            start = number + 1
        elif number - start < _LINES_SEARCHED_FOR_HEADER:
            yield number, line


def _has_row_names(heading_line: str, below: Sequence[str], separator: str) -> bool:
    """Whether the rows are a cell longer than the header because R's write.table put their names first."""
    width = len(split_line(heading_line, separator))
    rows = [split_line(line, separator) for line in below if line != heading_line]
    if {*map(len, rows)} != {width + 1} or not any(row[-1] for row in rows):
        return False
    if heading_line.startswith('"') and below[0].startswith('"'):
        return True
    if len({row[0] for row in rows}) < len(rows):
        return False
    # A space in each name, or a decimal comma in each number, adds a cell too.
    is_numbered = all(row[0].isdigit() for row in rows)
    if separator == ",":
        return is_numbered and not any(row[-1].isdigit() for row in rows)
    return is_numbered or separator != " "


def header_at(lines: Sequence[str], number: int, separator: str, columns: Columns) -> Header:
    """Line `number`, taken for a header."""
    has_row_names = _has_row_names(lines[number], lines_below(lines, number), separator)
    headings = ("",) * has_row_names + tuple(split_line(lines[number], separator))
    return Header(number, separator, len(headings), _places(headings, columns), headings, has_row_names)


def _places(headings: Sequence[str], columns: Columns) -> dict[str, int]:
    plain = [*map(plain_heading, headings)]
    return {
        name: plain.index(known[0])
        for name, choices in columns.items()
        if (known := [choice for choice in choices if choice in plain])
    }


def find_header(lines: Sequence[str], columns: Columns, key: str) -> Header | None:
    """The line that heads column `key`, below any title."""
    found = []
    for number, line in possible_headers(lines):
        separators = [
            mark for mark in SEPARATORS if any(plain_heading(cell) in columns[key] for cell in split_line(line, mark))
        ]
        # Spaces separate only where nothing else does.
        if " " in separators and any(mark in line for mark in separators[:-1]):
            separators.remove(" ")
        for separator in separators:
            header = header_at(lines, number, separator, columns)
            widths = {len(split_line(row, separator)) for row in lines_below(lines, number)}
            fits = header.width > 1 and header.width in widths
            if separator == " " and len(header.places) == 1 and not line.startswith('"'):
                continue  # a sentence
            # A title can hold the word too, but has fewer of our columns, and no rows of its own shape.
            known = len(header.places) if fits or separator != " " else 0
            found.append(((known, fits, sum(map(bool, header.headings))), header))
    if not found:
        return None
    header = max(found, key=lambda candidate: candidate[0])[1]
    plain = [*map(plain_heading, header.headings)]
    for place in header.places.values():
        if plain.count(plain[place]) > 1:
            raise InputError(f"line {header.line + 1} has two columns named {plain[place]!r}")
    return replace(header, find_again=partial(find_header, columns=columns, key=key))


def _sheet_rows(lines: Iterator[str], header: Header) -> Iterator[tuple[int, dict[str, str]]]:
    header_cells = list(header.headings[header.has_row_names :])
    for number, row in enumerate(_split_rows(lines, header.separator), header.line + 2):
        cells = [cell.strip() for cell in row]
        if not any(cells) or cells == header_cells or (cells[0].startswith(("#", "```")) and not any(cells[1:])):
            continue
        if header.separator == "|" and _MARKDOWN_RULE.fullmatch("|".join(cells)):
            continue
        if any(cells[header.width :]):
            raise InputError(f"line {number} has {len(cells)} cells but the header has {header.width}")
        cells += [""] * (header.width - len(cells))
        if "\\x" in "".join(cells):
            with located(f"line {number}"):
                for place in header.places.values():
                    decoded(cells[place])
        yield number, {name: as_typed(cells[place]) for name, place in header.places.items()}


def _other_sheet_rows(name: str, lines: list[str], header: Header) -> Iterator[tuple[int, dict[str, str]]]:
    with located(f"sheet {name!r}"):
        own = header.find_again(lines) if header.find_again else None
        if own is None or len(own.places.keys() & header.places.keys()) < min(2, len(header.places)):
            log.warning("passed over the workbook's sheet %r, which lacks the table's columns", name)
            return
        for number, row in _sheet_rows(iter(lines[own.line + 1 :]), own):
            yield number, dict.fromkeys(header.places, "") | row


def table_rows(lines: Iterable[str], header: Header) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that is not empty, with its line number. A cell that is absent is "".

    Of a workbook, every sheet that has the columns is read, and line numbers count from the top of each.
    """
    rest = iter(lines)
    own_top: list[str] = []
    for name, sheet in split_sheets(islice(rest, header.line + 1)):
        if name:
            yield from _other_sheet_rows(name, sheet, header)
        else:
            own_top = sheet
    own_rows = takewhile(lambda line: not line.startswith(SHEET_END), rest)
    yield from _sheet_rows(own_rows, replace(header, line=len(own_top) - 1))
    for name, sheet in split_sheets(rest):
        yield from _other_sheet_rows(name, sheet, header)


def as_typed(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def guarded(text: str) -> str:
    """What a spreadsheet would run as a formula gets a leading apostrophe, which `as_typed` removes."""
    return "'" + text if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def text_cell(text: str) -> str:
    """Users' text as a TSV cell."""
    text = guarded(text)
    return '"' + text.replace('"', '""') + '"' if '"' in text or "\t" in text else text


def _result_cell(value: object) -> str:
    if isinstance(value, tuple):
        value = "; ".join(value)
    # A sign alone, as for a strand, is no formula.
    return text_cell(value) if isinstance(value, str) and value not in ("+", "-") else str(value)


def write_result_rows(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as handle:
        handle.write("\t".join(columns) + "\n")
        handle.writelines("\t".join(map(_result_cell, row)) + "\n" for row in rows)


def read_result_rows(path: Path) -> Iterator[dict[str, str]]:
    """Stream a TSV that stemloop wrote."""
    with path.open(encoding="utf-8", newline="") as handle:
        for row in csv.DictReader(handle, delimiter="\t"):
            yield {name: as_typed(cell) for name, cell in row.items()}
