"""Reactivity files without headings, whose format fixes the columns: .shape, .map and ViennaRNA's."""

import re
from collections.abc import Iterable
from itertools import dropwhile
from operator import not_

from stemloop.formats.probing_tables import is_known_heading
from stemloop.formats.reactivities import ProbingData, is_value, parse_position, parse_value, split_cells
from stemloop.runtime.errors import InputError, located

_COMMENT = re.compile(r"^```.*|^\W*#.*|\s#(?!N/A|[A-Z/0]+[!?]).*")  # spreadsheets' error values begin with # too


def _is_base(cell: str) -> bool:
    return len(cell) == 1 and cell.isalpha()


def _value_and_base(cells: list[str]) -> tuple[float, str]:
    """From the cells that follow the position."""
    if len(cells) >= 3 and _is_base(cells[2]):
        return parse_value(cells[0]), cells[2]
    others = [cell for cell in cells if cell and not _is_base(cell)]
    if any(map(is_value, others[1:])):
        raise InputError(
            "several numbers follow the position, and no heading says which is the reactivity; "
            "add a first line that names the columns 'position' and 'reactivity'"
        )
    return parse_value(others[0] if others else ""), next(filter(_is_base, cells), "")


def _refuse_headings(above: list[str], row: list[str]) -> None:
    """Columns that have headings are never taken by their place."""
    headings = [cell for cell in above if cell]
    if 0 < len(headings) <= len(row) + 1 and any(map(is_known_heading, headings)):
        raise InputError(f"no column is named 'reactivity'; the headings are {', '.join(headings)[:200]}")


def read_probing_columns(lines: Iterable[str]) -> ProbingData:
    """Lines of `position value` (.shape), `position base value` (ViennaRNA) or `position value error base` (.map)."""
    data = ProbingData()
    seen = set[int]()
    above = list[str]()
    for number, line in enumerate(lines, 1):
        cells = list(dropwhile(not_, split_cells(_COMMENT.sub("", line).strip())))
        if not cells:
            continue
        position = parse_position(cells[0])
        if not seen:
            if not is_value(cells[0]):
                above = cells
                continue
            _refuse_headings(above, cells)
        with located(f"line {number}"):
            if position is None:
                raise InputError(f"{cells[0][:20]!r} is not a position; each line needs a position and a reactivity")
            if position in seen or position < 1:
                raise InputError(f"position {position} is out of place: positions start at 1 and stand once each")
            value, base = _value_and_base(cells[1:])
        seen.add(position)
        data.positions.append(position)
        data.values.append(value)
        data.bases.append(base)
    if not seen and len(above) > 1:
        raise InputError("it has neither rows below a heading 'reactivity' nor lines that begin with a position")
    return data
