"""The report of `embed`."""

from pathlib import Path

from stemloop.formats.frames import read_frame, records
from stemloop.report.page import write_page


def write_report(
    report: Path, record: Path, rnas: Path, homology: Path, heads: Path | None = None, structures: Path | None = None
) -> None:
    mapped = read_frame(rnas).dropna(subset="x")[["id", "family", "length", "x", "y"]]
    data = {"rnas": records(mapped), "homology": records(read_frame(homology))}
    data["heads"] = records(read_frame(heads)) if heads else []
    scored = read_frame(structures)["inf"].dropna().tolist() if structures else []
    write_page(report, Path(__file__).parent, record, data, scored=scored)
