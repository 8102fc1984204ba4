"""Tables of reactivities with headings, such as ShapeMapper's profiles. Every column is chosen by its heading."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from stemloop.formats.alphabet import looks_like_sequence
from stemloop.formats.reactivities import (
    ProbingData,
    is_value,
    parse_position,
    parse_reactivity_cell,
    parse_value,
    split_cells,
)
from stemloop.formats.tables import (
    SEPARATORS,
    Columns,
    Header,
    find_header,
    lines_below,
    plain_heading,
    possible_headers,
    split_line,
    table_rows,
)
from stemloop.runtime.errors import InputError, located

# Best first. ShapeMapper leaves Norm_profile out where it cannot normalise, and then reports HQ_profile itself.
_RANKED = (
    *("normprofile", "normalizedreactivity", "normalisedreactivity", "normreactivity"),
    *("reactivity", "reactivities", "hqprofile", "reactivityprofile"),
)
# Such a heading serves only where it is the one candidate.
_UNRANKED = re.compile(r".*reactivit.*|(norm\w*)?(shape|dms|1m7|1m6|nai|nmia|2a3)(value|score|signal|norm\w*)?")
_VAGUE = ("value", "val", "score")
_NOT_A_REACTIVITY = re.compile(r"err|std|stdev|^s[de]|s[de]$|sem$|varian|coverage|depth|count|reads")
_POSITIONS = (
    *("position", "pos", "positions", "seqpos", "nucleotideposition", "ntposition", "ntpos", "baseposition"),
    *("nucleotidenumber", "ntnumber", "ntnum", "basenumber", "residuenumber", "resnum", "coordinate", "site"),
)
_COUNTERS = ("index", "idx", "number", "num", "no")
_COLUMNS: Columns = {
    "position": _POSITIONS + _COUNTERS,
    "base": ("base", "sequence", "seq", "refbase", "letter"),
    "nucleotide": ("nucleotide", "nt", "nuc", "residue"),  # ShapeMapper's is the position, and others' is the base
    "id": (
        *("transcriptid", "rnaid", "seqid", "sequenceid", "transcript", "rna", "rnaname", "seqname", "refname"),
        *("id", "name", "geneid", "gene", "reference", "target", "construct", "chrom"),
    ),
}
_MENTIONS_REACTIVITY = re.compile(r"reactivit|profile|shape|dms|1m[67]|nai|nmia|2a3|val|score", re.IGNORECASE)
_NUMBERS = re.compile(r"\[?([-+\N{MINUS SIGN}.,;\s\de]|nan|na|none|null)+\]?", re.IGNORECASE)
_ROWS_TRIED = 20


def is_known_heading(cell: str) -> bool:
    heading = plain_heading(cell)
    return heading in (*_COLUMNS["position"], *_COLUMNS["nucleotide"]) or bool(
        re.search("coverage|depth|counts?$|reads$|mutations|stderr", heading)
    )


def _reactivity_headings(cells: Sequence[str]) -> list[str]:
    """The one that ranks best, or else all that could hold reactivities."""
    plain = list(map(plain_heading, cells))
    return (
        [heading for heading in _RANKED if heading in plain][:1]
        or [heading for heading in plain if _UNRANKED.fullmatch(heading) and not _NOT_A_REACTIVITY.search(heading)]
        or [heading for heading in plain if heading in _VAGUE]
    )


def _uncommented(line: str) -> str:
    return re.sub(r"^#+ *", "", line)


def _heads_reactivities(cells: Sequence[str], place: int, separator: str, below: Sequence[str]) -> bool:
    """Whether the cell at `place` heads reactivities. A title may speak of them too, but does not fit the rows."""
    if sum(map(bool, cells)) == 1 and all(is_value(line.strip(f'"{separator} ')) for line in below):
        return True
    rows = [split_line(line.partition(" #")[0], separator) for line in below]
    extra = max(map(len, rows)) - len(cells)  # R gives row names no heading
    if sum(map(bool, cells)) == 1 or len(rows[0]) < 2 or (separator == " " and extra not in (0, 1)):
        return False
    counted = [parse_position(row[place]) if place < len(row) else None for row in rows]
    if not extra and not any(map(is_known_heading, cells)) and counted == list(range(1, len(rows) + 1)):
        return False  # these are positions
    return any(_NUMBERS.fullmatch(cell) for row in rows for cell in row)


def find_probing_header(top: Sequence[str]) -> Header | None:
    """The line that heads a column of reactivities, below any title."""
    for number, line in possible_headers(top):
        if not _MENTIONS_REACTIVITY.search(line) or not (below := lines_below(top, number)):
            continue
        line = _uncommented(line)
        for separator in SEPARATORS:
            cells = split_line(line, separator)
            if len(cells) == 1 and any(mark in line for mark in "\t,;|"):
                continue  # another separator splits it
            headings = _reactivity_headings(cells)
            places = [place for place, cell in enumerate(cells) if plain_heading(cell) in headings]
            if not places or not _heads_reactivities(cells, places[0], separator, below):
                continue
            if len(places) > 1:
                named = " and ".join(repr(cells[place]) for place in places)
                raise InputError(f"the columns {named} could each hold the reactivities; name just one 'reactivity'")
            header = find_header([*[""] * number, line, *below], {**_COLUMNS, "value": headings}, "value")
            if header and header.line == number:
                return header
    return None


def has_a_row_for_each_base(top: Sequence[str], header: Header) -> bool:
    """As opposed to a row for each RNA, which a table of sequences has."""
    rows = [row for _, row in islice(table_rows(top[: header.line + 1 + _ROWS_TRIED], header), _ROWS_TRIED)]
    if "base" in header.places:
        return len(rows) > 1 and all(len(row["base"]) <= 1 for row in rows)
    is_placed = "position" in header.places or "nucleotide" in header.places
    return is_placed and not has_sequence_cell(lines_below(top, header.line))


def has_sequence_cell(lines: Iterable[str]) -> bool:
    return any(len(cell) > 5 and looks_like_sequence(cell) for line in lines for cell in split_cells(line))


def _position_and_base(row: dict[str, str]) -> tuple[str | None, str]:
    position = row.get("position")
    base = row.get("base", "")
    nucleotide = row.get("nucleotide", "")
    if nucleotide.isalpha():
        return position, base or nucleotide
    if position is None and (both := re.fullmatch(r"([A-Za-z])(\d+)", nucleotide)):
        return both[2], both[1]
    if position is None and not nucleotide and base.isdecimal():
        return base, ""
    return (nucleotide or None) if position is None else position, base


def _add_row(data: ProbingData, seen: set[int], row: dict[str, str]) -> None:
    cell, base = _position_and_base(row)
    if cell is None:
        # With no positions, a row may hold a whole RNA.
        is_list = not is_value(row["value"]) and len(split_cells(row["value"])) > 1
        values = parse_reactivity_cell(row["value"]).tolist() if is_list else [parse_value(row["value"])]
        if data.positions:
            raise InputError("it has no position")
    else:
        position = parse_position(cell)
        values = [parse_value(row["value"])]
        if position is None or len(data.positions) != len(data.values):
            raise InputError(f"{cell[:20]!r} is not a position" if cell else "it has no position")
        if position < 1:
            raise InputError("position 0 is out of place: positions start at 1")
        if position in seen:
            raise InputError(f"position {position} stands twice; a table of several RNAs needs a column named 'id'")
        seen.add(position)
        data.positions.append(position)
    if base and (len(base) != len(values) or not base.isalpha()):
        raise InputError(f"{base[:20]!r} is not one base for each of the row's {len(values)} reactivities")
    data.values += values
    data.bases += list(base) or [""] * len(values)


def read_probing_table(lines: Iterable[str], header: Header) -> list[ProbingData]:
    """One item for each RNA that an id column names, or one without a name."""
    rows = table_rows((_uncommented(line) if n == header.line else line for n, line in enumerate(lines)), header)
    first = list(islice(rows, 3))
    # Some programs call the row number "id".
    ids = [row.get("id", "") for _, row in first]
    is_counter = len(set(ids)) == 3 and all(map(str.isdecimal, ids)) and is_value(first[0][1]["value"])
    by_name: dict[str, ProbingData] = {}
    seen: dict[str, set[int]] = defaultdict(set)
    name = ""
    for number, row in chain(first, rows):
        if not is_counter:
            name = " ".join(row.get("id", "").split()) or name  # a merged cell names only its first row
        elif "position" not in row and not row.get("nucleotide", "").isdecimal():
            row["position"] = row["id"]
        with located(f"line {number}"):
            _add_row(by_name.setdefault(name, ProbingData(name)), seen[name], row)
    return list(by_name.values())
