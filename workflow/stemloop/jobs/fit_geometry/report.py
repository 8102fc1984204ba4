"""The report of `fit_geometry`."""

from pathlib import Path

from stemloop.jobs.fit_geometry.files import FitGeometryTables
from stemloop.report.page import write_page
from stemloop.report.tables import rows_by_name


def write_report(report: Path, record: Path, tables: FitGeometryTables) -> None:
    write_page(report, Path(__file__).parent, record, rows_by_name(*tables.named().values()))
