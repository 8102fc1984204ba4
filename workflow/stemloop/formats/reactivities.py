"""Chemical probing data: .shape files, .map files and lists in a table's cell."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from stemloop.errors import InputError, located
from stemloop.formats.alphabet import clean_sequence
from stemloop.formats.records import Reactivity

_MISSING_BELOW = -500  # RNAstructure's rule; files write -999
_NO_VALUE = {"", "na", "n/a", "#n/a", "null", "none"}


@dataclass(frozen=True)
class Profile:
    """Reactivities by position (from 1), with the bases there if the file names them."""

    positions: list[int]
    values: Reactivity
    bases: str

    def along(self, sequence: str) -> Reactivity:
        """One value for each base of the RNA. Positions that the file leaves out have none."""
        if max(self.positions) > len(sequence):
            raise InputError(f"it has position {max(self.positions)}, but the RNA has {len(sequence)} bases")
        for position, base in zip(self.positions, self.bases, strict=False):
            if base != sequence[position - 1] and "N" not in (base, sequence[position - 1]):
                raise InputError(f"it has {base} at position {position}, but the RNA has {sequence[position - 1]}")
        reactivity = np.full(len(sequence), np.nan)
        reactivity[np.array(self.positions) - 1] = self.values
        return reactivity


def as_reactivity(values: Iterable[float | None]) -> Reactivity:
    numbers = np.array(list(values), np.float64)
    return np.where(np.isfinite(numbers) & (numbers > _MISSING_BELOW), numbers, np.nan)


def _number(cell: str) -> float:
    try:
        return np.nan if cell.lower() in _NO_VALUE else float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        raise InputError(f"the reactivity {cell!r} is not a number") from None


def _cells(text: str) -> list[str]:
    """A comma is a separator only where nothing else is; beside another separator it is a decimal mark."""
    separator = r"\t|;" if re.search(r"[\t;]", text) else r"\s+" if re.search(r"[^,\s]\s+[^,\s]", text) else ","
    return [cell.strip("\"' ") for cell in re.split(separator, text)]


def parse_reactivity_cell(text: str) -> Reactivity:
    return as_reactivity(map(_number, _cells(text.strip("[] "))))


def read_profile(lines: Iterable[str]) -> Profile:
    """Lines of `position value` (.shape), `position base value` (ViennaRNA) or `position value error base` (.map)."""
    values: dict[int, float] = {}
    bases = []
    for number, line in enumerate(lines, 1):
        position, *cells = _cells(line.strip())
        with located(f"line {number}"):
            if not position.isdecimal():
                is_title = not values and not re.match(r"[-+.]?\d", position)
                if is_title or position.startswith("#") or not (position or any(cells)):
                    continue
                raise InputError(f"{position[:20]!r} is not a position; each line needs a position and a reactivity")
            if int(position) in values or int(position) < 1:
                raise InputError(f"position {position} is out of place: positions start at 1 and stand once each")
            bases += [cell for cell in cells if len(cell) == 1 and cell.isalpha()][:1]
            numbers = [cell for cell in cells if not (len(cell) == 1 and cell.isalpha())]
            values[int(position)] = _number(numbers[0] if numbers else "")
    reactivity = as_reactivity(values.values())
    if np.isnan(reactivity).all():
        raise InputError("it holds no reactivity")
    return Profile(list(values), reactivity, clean_sequence("".join(bases)) if len(bases) == len(values) else "")
