"""The reports that only plot their job's tables."""

from collections.abc import Sequence
from pathlib import Path

from stemloop.formats.frames import read_frame, records
from stemloop.report.page import write_page


def write_report(report: Path, record: Path, tables: Sequence[Path], page: str) -> None:
    """The page gets each table under its file's name."""
    write_page(report, page, record, {table.stem: records(read_frame(table)) for table in tables})
