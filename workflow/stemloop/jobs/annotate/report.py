"""The report of `annotate`."""

from pathlib import Path

from stemloop.jobs.annotate.files import AnnotateTables
from stemloop.report.page import write_page
from stemloop.report.tables import rows_by_name


def write_report(report: Path, record: Path, tables: AnnotateTables) -> None:
    write_page(report, Path(__file__).parent, record, rows_by_name(*tables.named().values()))
