"""The frame that every report shares."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from stemloop.runtime.provenance import read_run_record

_SHARED_TEMPLATES = Path(__file__).parent / "templates"


def write_page(report: Path, folder: Path, record: Path | None, data: Any, **context: Any) -> None:
    """Fill the `report.html` in a job's `folder`. Its script, `report.js`, finds `data` as DATA."""
    loader = FileSystemLoader([folder, _SHARED_TEMPLATES])
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    context = {"name": folder.name, "run": record and read_run_record(record), "data": data} | context
    report.write_text(templates.get_template("report.html").render(context), encoding="utf-8")
