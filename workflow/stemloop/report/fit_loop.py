"""The report of `fit_loop`."""

from pathlib import Path

from stemloop.formats.tables import read_result_rows
from stemloop.report.page import write_page


def write_report(report: Path, record: Path, curve: Path, thresholds: Path) -> None:
    data = {"loss": list(read_result_rows(curve)), "trials": list(read_result_rows(thresholds))}
    write_page(report, "fit_loop", record, data)
