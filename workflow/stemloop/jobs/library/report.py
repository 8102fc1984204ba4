"""The report of `library`."""

from pathlib import Path

from stemloop.report.page import write_page
from stemloop.report.tables import rows_by_name


def write_report(report: Path, record: Path, families: Path) -> None:
    write_page(report, Path(__file__).parent, record, rows_by_name(families))
