"""The gzipped tables of RNAs that `curate` and `annotate` write, and every section reads."""

import gzip
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from stemloop.formats.records import Record
from stemloop.formats.tables import text_cell
from stemloop.structure.pairs import to_dotbracket

HEADER = "id\tfamily\tsequence\tstructure\tstyle\n"


@contextmanager
def compressed_text(path: Path) -> Iterator[io.TextIOWrapper]:
    """No name or time goes into the file, so equal tables are equal files."""
    with (
        path.open("wb") as raw,
        io.TextIOWrapper(gzip.GzipFile("", "wb", 4, raw, mtime=0), "utf-8", newline="") as text,
    ):
        yield text


@contextmanager
def rna_table(path: Path) -> Iterator[Callable[[Record], object]]:
    """A function that adds a record."""
    with compressed_text(path) as text:

        def add(record: Record) -> None:
            structure = "" if record.structure is None else to_dotbracket(record.structure)
            text.write(
                f"{text_cell(record.id)}\t{text_cell(record.family)}\t{record.sequence}\t{structure}\t{text_cell(record.style)}\n"
            )

        text.write(HEADER)
        yield add
