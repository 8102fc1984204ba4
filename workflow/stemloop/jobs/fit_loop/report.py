"""The report of `fit_loop`."""

from pathlib import Path

from stemloop.jobs.fit_loop.files import FitLoopTables
from stemloop.report.page import write_page
from stemloop.report.tables import rows_by_name


def write_report(report: Path, record: Path, tables: FitLoopTables) -> None:
    write_page(report, Path(__file__).parent, record, rows_by_name(*tables.named().values()))
