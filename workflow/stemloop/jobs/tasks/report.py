"""The report of `tasks`."""

from pathlib import Path

from stemloop.jobs.tasks.files import TaskTables
from stemloop.report.page import write_page
from stemloop.report.tables import rows_by_name


def write_report(report: Path, record: Path, tables: TaskTables) -> None:
    write_page(report, Path(__file__).parent, record, rows_by_name(*tables.named().values()))
