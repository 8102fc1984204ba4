"""The page that links every report of a run. Its template is the `report.html` beside this file."""

from collections.abc import Sequence
from pathlib import Path

from stemloop.report.page import write_page
from stemloop.runtime.config import schema


def write_index(page: Path, reports: Sequence[Path]) -> None:
    links: dict[str, list[Path]] = {}
    for report in (path.relative_to(page.parent) for path in reports):
        links.setdefault(report.parts[0], []).append(report)
    sections = [(name, schema(name)["description"], own) for name, own in links.items()]
    write_page(page, Path(__file__).parent, None, {}, name="index", sections=sections)
