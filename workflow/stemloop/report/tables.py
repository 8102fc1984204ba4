"""Tables as a report's script takes them."""

from pathlib import Path
from typing import Any

from stemloop.formats.frames import read_frame, records
from stemloop.report.page import write_page


def rows_by_name(*tables: Path) -> dict[str, list[dict[str, Any]]]:
    """Each table's rows, under its file's name without the ending."""
    return {table.stem: records(read_frame(table)) for table in tables}


def write_page_of_tables(report: Path, folder: Path, record: Path, *tables: Path) -> None:
    """A report whose data is just these tables."""
    write_page(report, folder, record, rows_by_name(*tables), tables)
