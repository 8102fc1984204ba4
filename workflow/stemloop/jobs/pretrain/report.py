"""The report of `pretrain`."""

from pathlib import Path

from stemloop.jobs.pretrain.files import PretrainTables
from stemloop.report.tables import write_page_of_tables


def write_report(report: Path, record: Path, tables: PretrainTables) -> None:
    write_page_of_tables(report, Path(__file__).parent, record, *tables.named().values())
