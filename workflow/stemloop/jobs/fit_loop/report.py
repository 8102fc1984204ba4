"""The report of `fit_loop`."""

from pathlib import Path

from stemloop.jobs.fit_loop.files import FitLoopTables
from stemloop.report.tables import write_page_of_tables


def write_report(report: Path, record: Path, tables: FitLoopTables) -> None:
    write_page_of_tables(report, Path(__file__).parent, record, *tables.named().values())
