"""Tables with one RNA a row."""

from collections.abc import Iterable, Iterator, Sequence

from stemloop.errors import InputError, located
from stemloop.formats.alphabet import looks_like_sequence
from stemloop.formats.reactivities import parse_reactivity_cell
from stemloop.formats.records import Record, record_place, try_record
from stemloop.formats.tables import Columns, Header, find_header, table_rows

_COLUMNS: Columns = {
    "id": (
        "id",
        "name",
        "seqid",
        "seqname",
        "sequenceid",
        "sequencename",
        "rnaid",
        "identifier",
        "accession",
        "gene",
        "transcript",
    ),
    "sequence": ("sequence", "seq", "rnasequence", "dnasequence", "sequences", "sequence53"),
    "structure": ("structure", "secondarystructure", "dotbracket", "dbn"),
    "family": ("family",),
    "label": ("label", "labels", "class", "target"),
    "style": ("style",),
    "reactivity": ("reactivity", "reactivities"),
    "constraint": ("constraint", "constraints"),
}
_NO_VALUE = {"", "na", "nan", "n/a", "null", "none"}


def find_sequence_header(lines: Sequence[str]) -> Header | None:
    if header := find_header(lines, _COLUMNS, "sequence"):
        if "id" not in header.places and (0 not in header.places.values() or header.places.get("label") == 0):
            header.places["id"] = 0
        return header
    # With no header, a table is a name and a sequence on each line.
    first = next(line for line in lines if line.strip() and not line.startswith("#")).strip()
    for separator in "\t,; ":
        cells = [cell.strip('" ') for cell in first.split(separator) if cell.strip()]
        is_named = len(cells) == 2 and not (separator == " " and (cells[0].isdigit() or looks_like_sequence(cells[0])))
        if is_named and looks_like_sequence(cells[1]):
            return Header(-1, separator, 2, {"id": 0, "sequence": 1})
        if separator != " " and len(cells) > 1 and first[0].isalnum():
            raise InputError(f"the table has no column named 'sequence'; its first line is {first[:80]!r}")
    return None


def read_sequence_table(lines: Iterable[str], header: Header) -> Iterator[Record]:
    for number, (line, row) in enumerate(table_rows(lines, header), 1):
        name = row.pop("id", "")
        given = {column: cell for column, cell in row.items() if cell.lower() not in _NO_VALUE}
        with located(f"line {line}"):
            with located(record_place(name, number)):
                reactivity = parse_reactivity_cell(given["reactivity"]) if "reactivity" in given else None
            record = try_record(
                name,
                number,
                given.get("sequence", ""),
                given.get("structure"),
                family=given.get("family", ""),
                style=given.get("style", ""),
                reactivity=reactivity,
                constraint=given.get("constraint"),
            )
        record.label, record.is_from_table = row.get("label"), True
        record.fault = record.fault and f"line {line}: {record.fault}"
        yield record
