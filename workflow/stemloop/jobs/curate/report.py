"""The report of `curate`."""

from pathlib import Path

from stemloop.jobs.curate.files import CurateTables
from stemloop.report.page import write_page
from stemloop.report.tables import rows_by_name


def write_report(report: Path, record: Path, tables: CurateTables) -> None:
    write_page(report, Path(__file__).parent, record, rows_by_name(*tables.named().values()))
