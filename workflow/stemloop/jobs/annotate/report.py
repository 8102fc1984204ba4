"""The report of `annotate`."""

from pathlib import Path

from stemloop.jobs.annotate.files import AnnotateTables
from stemloop.report.tables import write_page_of_tables


def write_report(report: Path, record: Path, tables: AnnotateTables) -> None:
    write_page_of_tables(report, Path(__file__).parent, record, *tables.named().values())
