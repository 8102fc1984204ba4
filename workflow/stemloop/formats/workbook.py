"""Excel workbooks as lines of TSV, so that every reader of tables takes them."""

import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from stemloop.runtime.errors import InputError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
SHEET_END = "#\f"  # with the sheet's name, follows each of several sheets; text readers take it for a comment


def _cell(value: object) -> str:
    text = "" if value is None else " ".join(str(value).split())
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


def _sheet_lines(rows: Iterable[tuple[object, ...]]) -> list[str]:
    lines = ["\t".join(map(_cell, row)).rstrip("\t") for row in rows]
    tabs = max((line.count("\t") for line in lines), default=0)
    return [line and line + "\t" * (tabs - line.count("\t")) for line in lines]


def _read_sheets(path: Path) -> dict[str, list[str]]:
    from openpyxl import load_workbook

    sheets = {}
    with path.open("rb") as handle, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which hold no values
        try:
            for sheet in load_workbook(handle, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs declare fewer rows than they write
                sheets[sheet.title] = _sheet_lines(sheet.iter_rows(values_only=True))
        except Exception as error:  # openpyxl passes on whatever its ZIP and XML parsers raise
            raise InputError(
                f"this is not an Excel workbook, or is damaged or locked by a password ({error})"
            ) from None
    return {name: lines for name, lines in sheets.items() if any(lines)}


def workbook_lines(path: Path) -> Iterator[str]:
    sheets = _read_sheets(path)
    for name, lines in sheets.items():
        yield from lines
        if len(sheets) > 1:
            yield SHEET_END + name


def split_sheets(lines: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """The name and lines of each sheet. Lines that no sheet's end follows have no name."""
    sheet: list[str] = []
    for line in lines:
        if line.startswith(SHEET_END):
            yield line.removeprefix(SHEET_END), sheet
            sheet = []
        else:
            sheet.append(line)
    if sheet:
        yield "", sheet
