"""The report of `pretrain`."""

from pathlib import Path

from stemloop.jobs.pretrain.files import PretrainTables
from stemloop.report.page import write_page
from stemloop.report.tables import rows_by_name


def write_report(report: Path, record: Path, tables: PretrainTables) -> None:
    write_page(report, Path(__file__).parent, record, rows_by_name(*tables.named().values()))
