"""The report of `tasks`."""

from pathlib import Path

from stemloop.jobs.tasks.files import TaskTables
from stemloop.report.page import write_page
from stemloop.report.tables import rows_by_name


def write_report(report: Path, record: Path, tables: TaskTables) -> None:
    files = tables.named().values()
    data = rows_by_name(*files)
    kept, *baselines = (row for row in data["metrics"] if row["set"] == "test")
    findings = {
        "key": "rmse" if "rmse" in kept else "f1",
        "kept": kept,
        "rival": min(baselines, key=lambda row: row["margin"], default=None),
        "unlike": next((row for row in data["metrics"] if row["set"] == "test without similar"), None),
    }
    write_page(report, Path(__file__).parent, record, data, files, **findings)
