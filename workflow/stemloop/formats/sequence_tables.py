"""Tables with one RNA a row."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from stemloop.formats.alphabet import looks_like_sequence
from stemloop.formats.bare_sequences import holds_bases, is_numbered_paste, is_only_bases, looks_wrapped
from stemloop.formats.reactivities import parse_reactivity_cell
from stemloop.formats.records import Record, record_place, try_record
from stemloop.formats.tables import (
    SEPARATORS,
    Columns,
    Header,
    find_header,
    header_at,
    lines_below,
    plain_heading,
    possible_headers,
    split_line,
    table_rows,
)
from stemloop.formats.text import tidy_name
from stemloop.runtime.errors import InputError, located

_COLUMNS: Columns = {
    "id": ("id", "name", "seqid", "seqname", "sequenceid", "sequencename", "rnaid", "identifier", "accession"),
    "sequence": ("sequence", "seq", "rnasequence", "dnasequence", "sequences", "sequence53"),
    "structure": ("structure", "secondarystructure", "dotbracket", "dbn"),
    "family": ("family",),
    "label": ("label", "labels", "class", "target"),
    "style": ("style",),
    "reactivity": ("reactivity", "reactivities"),
    "constraint": ("constraint", "constraints"),
}
_NO_VALUE = {"", "na", "nan", "n/a", "null", "none"}
# Headings that name the sequence only if bases stand under them.
_MAY_HEAD_SEQUENCE = re.compile(r"seq|[rd]na|oligo|guide|spacer|primer|probe|aptamer|sense|utr|bases|nucleot|53$")
_HEADS_NAME = re.compile(r"(?i:name(?!d)|(?<![a-z])ids?(?![a-z])|symbol|^gene$|^transcript$)|[a-z]I[Dd]\b")
_HEADS_NO_NAME = re.compile(
    r"notes?\b|comment|remark|species|organism|taxon|family|purif"
    r"|^(plate|well|user|scale|type|kind|group|length|size|score|tm|gc)(?![a-z])",
    re.IGNORECASE,
)
_LONGEST_WORD_OF_CODES = 7  # headings such as "tm" and "strand" are spelt in IUPAC codes alone
_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?%?", re.IGNORECASE)


def _columns_below(lines: Sequence[str], header: Header) -> list[list[str]]:
    """The first cells of each column that are not empty."""
    rows = [split_line(line, header.separator) for line in lines_below(lines, header.line)]
    return [[row[place] for row in rows if place < len(row) and row[place]] for place in range(header.width)]


def _is_of_bases(cells: Sequence[str]) -> bool:
    return 2 * sum(map(holds_bases, cells)) > len(cells)


def _other_sequence_heading(lines: Sequence[str]) -> str | None:
    """A heading such as "Oligo sequence", directly above the first row that holds bases."""
    above = None
    for number, line in possible_headers(lines):
        separators = [mark for mark in SEPARATORS if mark in line and (mark != " " or line.startswith('"'))]
        with_bases = [mark for mark in separators if any(map(holds_bases, split_line(line, mark)))]
        if with_bases and above is not None:
            header = max((header_at(lines, above, mark, _COLUMNS) for mark in with_bases), key=lambda h: h.width)
            columns = zip(header.headings, _columns_below(lines, header), strict=True)
            found = [heading for heading, cells in columns if heading and _is_of_bases(cells)]
            if "sequence" in header.places or not any(_MAY_HEAD_SEQUENCE.search(plain_heading(h)) for h in found):
                return None
            if len(found) > 1:
                names = " and ".join(map(repr, found))
                raise InputError(f"the columns {names} each hold sequences; name the one to read 'sequence'")
            return plain_heading(found[0])
        if with_bases or holds_bases(line):
            break
        if line.strip(SEPARATORS + "-:"):
            above = number
    return None


def _name_column(header: Header, columns: list[list[str]]) -> int | None:
    """Of a table that has no column called id or name."""
    free = [place for place in range(header.width) if place not in header.places.values() and columns[place]]
    if header.places.get("label") == 0:
        fallback: int | None = 0
    else:
        fallback = next((place for place in free if not any(columns[:place])), None)  # the first column
    free = [place for place in free if not _HEADS_NO_NAME.search(header.headings[place])]
    called_name = [place for place in free if _HEADS_NAME.search(header.headings[place])]
    distinct = [place for place in free if len({*columns[place]}) == len(columns[place])]
    of_words = [
        place
        for place in free
        if not (all(map(_NUMBER.fullmatch, columns[place])) or _is_of_bases(columns[place]))
        and (place in distinct or place == fallback)
    ]
    # Row numbers give way to names, but other numbers in the first column are the ids.
    is_counter = fallback is not None and (not header.headings[fallback] or columns[fallback][:1] in (["0"], ["1"]))
    is_first_kept = fallback in free and not is_counter
    best = [place for place in called_name if place in distinct] or called_name or ([] if is_first_kept else of_words)
    return best[0] if best else fallback


def _is_in_words(structure: str, sequence: str = "") -> bool:
    """Such as "hairpin". Dot-bracket has letters too, for pseudoknots, but as many opening as closing."""
    if not structure.strip(".()[]{}<>"):
        return False
    letters = sum(map(str.isalnum, structure))
    is_balanced = len(structure) == len(sequence) and 2 * sum(map(str.isupper, structure)) == letters
    return 2 * letters > len(structure) and not is_balanced


def _with_header(lines: Sequence[str]) -> Header | None:
    known = dict(_COLUMNS)
    if other := _other_sequence_heading(lines):
        known["sequence"] = (other, *known["sequence"])
    header = find_header(lines, known, "sequence")
    if header is None or any(map(holds_bases, header.headings)):  # that is a row, of an RNA called "seq"
        return None
    if header.width == 1 and looks_wrapped([line for line in lines[header.line + 1 :] if line.strip()]):
        return None  # the word "Sequence" above a paste
    columns = _columns_below(lines, header)
    place = header.places["sequence"]
    if header.has_row_names and _is_of_bases(columns[place - 1]) and not _is_of_bases(columns[place]):
        raise InputError(f"the rows have {header.width} cells but the header has {header.width - 1}")
    if "structure" in header.places and all(map(_is_in_words, columns[header.places["structure"]])):
        taken = plain_heading(header.headings[header.places["structure"]])
        others = [choice for choice in known["structure"] if choice != taken]
        header.places.update(header_at(lines, header.line, header.separator, {"structure": others}).places)
    if "id" not in header.places and (name := _name_column(header, columns)) is not None:
        header.places["id"] = name
    return replace(header, find_again=_with_header)


def _without_header(lines: Sequence[str]) -> Header | None:
    """With no header, a table is a name and a sequence on each line, in either order."""
    rows = lines_below(lines, -1)
    if not rows or is_numbered_paste(rows):
        return None
    for separator in "\t,; ":
        table = [split_line(row.rstrip(SEPARATORS), separator) for row in rows]
        title = next((k for k, cells in enumerate(table) if len(cells) > 1 or holds_bases(cells[0])), 0)
        first, *others = table[title:]
        if len(first) < 2 or all(map(is_only_bases, first)) or all(len(cells) < 2 for cells in others or [first]):
            continue
        line = lines.index(rows[title]) - 1
        if len(first) == 2 and _is_name_beside(first[0], first[1], separator):
            return Header(line, separator, 2, {"id": 0, "sequence": 1}, find_again=_with_header)
        if len(first) == 2 and holds_bases(first[0]) and re.match(r"[^\W\d]", first[1]):
            return Header(line, separator, 2, {"id": 1, "sequence": 0}, find_again=_with_header)
        if separator != " " and rows[title].lstrip('" ,;\t')[:1].isalnum() and not _is_title(others):
            raise InputError(f"the table has no column named 'sequence'; its first line is {rows[title][:80]!r}")
    return None


def _is_name_beside(name: str, sequence: str, separator: str) -> bool:
    if separator != " ":
        is_degenerate = looks_like_sequence(sequence) and len(sequence) > _LONGEST_WORD_OF_CODES
        return is_degenerate or is_only_bases(sequence)
    is_letters = looks_like_sequence(name)
    if re.fullmatch(r"\d+[.):]?|[53]\W+", name) or (is_letters and (holds_bases(name) or len(name) >= len(sequence))):
        return False
    return holds_bases(sequence) or (not is_letters and is_only_bases(sequence))


def _is_title(rows_below: Sequence[Sequence[str]]) -> bool:
    """Whether a line with a comma in it stands above bare sequences, and so heads no table."""
    return any(len(cells) == 1 and holds_bases(cells[0]) for cells in rows_below[:1])


def find_sequence_header(lines: Sequence[str]) -> Header | None:
    return _with_header(lines) or _without_header(lines)


def read_sequence_table(lines: Iterable[str], header: Header) -> Iterator[Record]:
    for number, (line, row) in enumerate(table_rows(lines, header), 1):
        name = row.pop("id", "")
        given = {column: cell for column, cell in row.items() if cell.lower() not in _NO_VALUE}
        is_described = "structure" in given and _is_in_words(given["structure"], given.get("sequence", ""))
        with located(f"line {line}"):
            with located(record_place(name, number)):
                reactivity = parse_reactivity_cell(given["reactivity"]) if "reactivity" in given else None
            record = try_record(
                name,
                number,
                given.get("sequence", ""),
                None if is_described else given.get("structure"),
                family=tidy_name(given.get("family", "")),
                style=given.get("style", ""),
                reactivity=reactivity,
                constraint=given.get("constraint"),
            )
        if is_described and not record.remark:
            record.remark = "have words as their structure, which are not used"
        record.label = tidy_name(row["label"]) if "label" in row else None
        record.is_from_table = True
        record.fault = record.fault and f"line {line}: {record.fault}"
        yield record
