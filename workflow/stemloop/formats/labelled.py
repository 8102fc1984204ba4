"""RNAs with a label each: a table with a `label` column, or FASTA with the label in the header."""

import re
import unicodedata
from pathlib import Path

from stemloop.formats.reader import make_ids_unique, stream_records
from stemloop.formats.records import Record
from stemloop.runtime.errors import InputError, located

_MISSING = {"", "na", "nan", "n/a", "#n/a", "#value!", "#div/0!", "#ref!", "#name?", "#num!", "#null!"}
# In order of preference: label=X anywhere, all that follows the id, or the last field between bars.
_IN_HEADER = (
    r"(\S+?)[\s|].*?\b(?:label|class)\s*[=:]\s*([^\s|;]+).*",
    r"([^\s|]+(?:\|[^\s|]+)*)[\s|]*\s(.+)",
    r"(.+)\|(.+)",
)


def _from_header(record: Record) -> None:
    for pattern in _IN_HEADER:
        if found := re.fullmatch(pattern, record.id, re.IGNORECASE):
            record.id, record.label = found.groups()
            return
    raise InputError(f"record {record.id!r} has no label; write headers as >id label, or give a table")


def _merge_spellings(records: list[Record]) -> None:
    """A label typed in full-width letters or with a full stop joins its plain spelling, if the file has that too."""
    labels = {record.label for record in records}
    for record in records:
        plain = re.sub(r"(?<=[^\W\d])\.$", "", unicodedata.normalize("NFKC", str(record.label)))
        is_by_site = len(str(record.label)) == len(record.sequence)
        if plain in labels and not is_by_site:
            record.label = plain


def read_labelled(path: Path) -> list[Record]:
    records = list(stream_records([path]))
    with located(path):
        for number, record in enumerate(records, 1):
            if record.id == record.label:  # the table has no ids, and its first column stood in for them
                record.id = f"row_{number}"
            if record.label is None and record.is_from_table:
                raise InputError("the table has no column named 'label'")
            if record.label is None:
                _from_header(record)
            if str(record.label).lower() in _MISSING:
                raise InputError(f"record {record.id!r} has no label")
    _merge_spellings(records)
    make_ids_unique(records)
    return records
