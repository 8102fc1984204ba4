"""The report of `library`."""

from pathlib import Path

from stemloop.report.tables import write_page_of_tables


def write_report(report: Path, record: Path, families: Path) -> None:
    write_page_of_tables(report, Path(__file__).parent, record, families)
