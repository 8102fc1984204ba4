"""Reactivities from chemical probing: as numbers, as cells of text, and placed along an RNA."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field

import numpy as np

from stemloop.formats.alphabet import clean_sequence
from stemloop.formats.records import Reactivity
from stemloop.runtime.errors import InputError

_MISSING_BELOW = -500  # RNAstructure's rule; files write -999
_NO_VALUE = {"", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "\N{EN DASH}", "\N{EM DASH}"}
_POSITION = re.compile(r"\+?(\d{1,12})(?:[.,]0+)?")  # spreadsheets and pandas may write 7.0
_QUOTED = re.compile(r'"[^"]*"')


@dataclass
class ProbingData:
    """One RNA's reactivities as a file gives them."""

    name: str = ""  # of the RNA, where the file's text has it
    values: list[float] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)  # from 1; empty where the values simply run along the RNA
    bases: list[str] = field(default_factory=list)  # one for each value; "" where the file names none

    def _places(self) -> list[int]:
        return self.positions or list(range(1, len(self.values) + 1))

    def sequence(self) -> str:
        """The RNA, from a file that names every base."""
        if max(self._places()) != sum(map(bool, self.bases)):
            raise InputError(
                "it holds reactivities but no whole sequence; give it as reactivities, beside a sequence file"
            )
        return clean_sequence("".join(base for _, base in sorted(zip(self._places(), self.bases, strict=True))))

    def along(self, sequence: str) -> Reactivity:
        """One value for each base of the RNA. Positions that the file leaves out have none."""
        places = self._places()
        if not self.positions and not any(self.bases) and len(places) != len(sequence):
            raise InputError(
                f"it has {len(places)} reactivities and no column named 'position', "
                f"but the RNA has {len(sequence)} bases"
            )
        if max(places) > len(sequence):
            raise InputError(f"it has position {max(places)}, but the RNA has {len(sequence)} bases")
        bases = "".join(base or "N" for base in self.bases).upper().replace("T", "U")
        for place, base in zip(places, bases, strict=True):
            if base != sequence[place - 1] and "N" not in (base, sequence[place - 1]):
                start = sequence.find(bases) + 1 if len(bases) >= 10 else 0
                hint = f"; its bases are those of the RNA from position {start}, so renumber it" if start else ""
                raise InputError(f"it has {base} at position {place}, but the RNA has {sequence[place - 1]}{hint}")
        reactivity = np.full(len(sequence), np.nan)
        reactivity[np.array(places) - 1] = as_reactivity(self.values)
        return reactivity


def as_reactivity(values: Iterable[float | None]) -> Reactivity:
    shape = "reactivities must be a flat list of numbers, one for each base"
    if isinstance(values, str | bytes | Mapping | Set):
        raise InputError(f"{shape}, not a {type(values).__name__}")
    try:
        listed = list(values)
    except TypeError:
        raise InputError(f"{shape}, not {values!r}") from None
    try:
        numbers = np.array(listed, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{shape} ({error})") from None
    if numbers.ndim != 1:
        raise InputError(f"{shape}, not a list of lists")
    return np.where(np.isfinite(numbers) & (numbers > _MISSING_BELOW), numbers, np.nan)


def parse_value(cell: str) -> float:
    cell = unicodedata.normalize("NFKC", cell)
    try:
        return np.nan if cell.lower() in _NO_VALUE else float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        raise InputError(f"the reactivity {cell[:40]!r} is not a number") from None


def is_value(cell: str) -> bool:
    try:
        parse_value(cell)
    except InputError:
        return False
    return True


def parse_position(cell: str) -> int | None:
    return int(match[1]) if (match := _POSITION.fullmatch(cell)) else None


def split_cells(text: str) -> list[str]:
    """A comma is a separator only where nothing else is; beside another separator or in quotes it is a decimal mark."""
    outside = _QUOTED.sub("0", text)
    separator = next((mark for mark in "\t;|" if mark in outside), None)
    if separator is None:
        separator = " " if re.search(r"[^,\s]\s+[^,\s]", outside) else ","
    if separator == " ":
        text = " ".join(text.split())
    cells = next(csv.reader([text.replace("\n", " ").replace("\r", " ")], delimiter=separator, skipinitialspace=True))
    return [cell.strip().strip("\"'") for cell in cells]


def parse_reactivity_cell(text: str) -> Reactivity:
    return as_reactivity(map(parse_value, split_cells(text.strip("[] "))))
