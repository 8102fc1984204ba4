"""The frame that every report shares.

A job's `report.html` fills the blocks of `templates/page.html`, and its `report.js` draws the data. Scripts are
JavaScript modules: `report/NAME.js` is one in `scripts/`, and `job/NAME.js` one in the job's folder. The page carries
those that are imported, and Plotly if it has charts, so it needs no other file.
"""

import os
import re
from base64 import b64encode
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from stemloop.runtime.errors import InputError
from stemloop.runtime.files import INDEX, RESULTS
from stemloop.runtime.provenance import read_run_record
from stemloop.runtime.staging import UNFINISHED
from stemloop.structure.drawing import CONFIDENCE_LEVELS, STYLE

_HERE = Path(__file__).parent
_IMPORTED = re.compile(r'from "((?:report|job)/\w+\.js)"')
_MAIN_SCRIPT = "job/report.js"


def _scripts(folder: Path) -> dict[str, str]:
    """The job's script and all that it imports, as an import map's addresses."""
    folders, found = {"report": _HERE / "scripts", "job": folder}, {}
    pending = [_MAIN_SCRIPT] if (folder / "report.js").exists() else []
    while pending:
        if (name := pending.pop()) not in found:
            owner, file = name.split("/")
            code = (folders[owner] / file).read_bytes()
            found[name] = f"data:text/javascript;charset=utf-8;base64,{b64encode(code).decode()}"
            pending += _IMPORTED.findall(code.decode())
    return found


def _plotly() -> str:
    """The library that the Python package ships. Importing that package would only cost time."""
    if (package := find_spec("plotly")) is None or package.origin is None:
        raise InputError("reports need the package plotly; install it with `pip install plotly`")
    return (Path(package.origin).parent / "package_data" / "plotly.min.js").read_text(encoding="utf-8")


def _counted(number: float, one: str, many: str = "") -> str:
    return f"{number:,.0f} {one if number == 1 else many or f'{one}s'}"


def _link(page: Path, target: Path) -> tuple[str, str]:
    name = Path(os.path.relpath(target, page.parent)).as_posix()
    return name, quote(name)


def write_page(
    report: Path, folder: Path, record: Path | None, data: Any, files: Iterable[Path | None] = (), **context: Any
) -> None:
    """Fill the `report.html` in a job's `folder`. Its script imports `data` as DATA. The page links to the `files`."""
    loader = FileSystemLoader([folder, _HERE / "templates"])
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.filters |= {"counted": _counted, "whole": "{:,.0f}".format, "percent": "{:.0%}".format}
    templates.filters |= {"fixed": lambda value, digits=3: "undefined" if value is None else f"{value:.{digits}f}"}
    scripts = _scripts(folder)
    # Only the workflow has an index. A command writes its report in a scratch folder, which may lie in results/ too.
    has_index = report.is_relative_to(RESULTS) and report != INDEX and UNFINISHED not in report.parent.name
    frame = {
        "name": folder.name,
        "run": record and read_run_record(record),
        "data": data,
        "files": [_link(report, path) for path in (*files, record) if path],
        "index": _link(report, INDEX)[1] if has_index else None,
        "scripts": scripts,
        "plotly": _plotly() if "report/charts.js" in scripts else None,
        "drawing_style": STYLE | {"confidenceLevels": [level._asdict() for level in CONFIDENCE_LEVELS]},
    }
    report.write_text(templates.get_template("report.html").render(frame | context), encoding="utf-8")
