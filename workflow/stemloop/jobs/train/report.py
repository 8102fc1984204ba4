"""The report of `train`."""

from pathlib import Path

from stemloop.jobs.train.files import TrainTables
from stemloop.report.tables import write_page_of_tables


def write_report(report: Path, record: Path, tables: TrainTables) -> None:
    write_page_of_tables(report, Path(__file__).parent, record, *tables.named().values())
