"""The frame that every report shares."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from stemloop.provenance import read_run_record

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, undefined=StrictUndefined
)
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}


def write_page(report: Path, name: str, record: Path | None, data: Any, **context: Any) -> None:
    """Fill `name`.html. Its script, `name`.js, finds `data` as DATA."""
    run = record and read_run_record(record)
    page = _TEMPLATES.get_template(f"{name}.html").render(name=name, run=run, data=data, **context)
    report.write_text(page, encoding="utf-8")
