"""The page that links every report of a run. Its template is the `report.html` beside this file."""

import re
from collections.abc import Sequence
from html import unescape
from pathlib import Path

from stemloop.report.page import write_page
from stemloop.runtime.config import schema

_DESCRIPTION = re.compile(r'<meta name="description" content="([^"]*)">')
_HEAD = 20_000  # characters, within which a report has its description


def _finding(report: Path) -> str:
    """The conclusion that the report opens with. Another program's page may have none."""
    with report.open(encoding="utf-8") as page:
        found = _DESCRIPTION.search(page.read(_HEAD)) if report.name == "report.html" else None
    return unescape(found[1]) if found else ""


def write_index(page: Path, reports: Sequence[Path]) -> None:
    links: dict[str, list[tuple[Path, str]]] = {}
    for report in reports:
        link = report.relative_to(page.parent)
        links.setdefault(link.parts[0], []).append((link, _finding(report)))
    sections = [(name, schema(name)["description"], own) for name, own in links.items()]
    write_page(page, Path(__file__).parent, None, {}, name="index", sections=sections)
