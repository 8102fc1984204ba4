"""The page that links every report of a run."""

from collections.abc import Sequence
from pathlib import Path

from stemloop.config import schema
from stemloop.report.page import write_page


def write_index(page: Path, reports: Sequence[str]) -> None:
    links: dict[str, list[Path]] = {}
    for report in (Path(path).relative_to(page.parent) for path in reports):
        links.setdefault(report.parts[0], []).append(report)
    write_page(
        page, "index", None, {}, sections=[(name, schema(name)["description"], own) for name, own in links.items()]
    )
