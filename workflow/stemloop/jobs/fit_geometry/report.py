"""The report of `fit_geometry`."""

from pathlib import Path

from stemloop.jobs.fit_geometry.files import FitGeometryTables
from stemloop.report.tables import write_page_of_tables


def write_report(report: Path, record: Path, tables: FitGeometryTables) -> None:
    write_page_of_tables(report, Path(__file__).parent, record, *tables.named().values())
