"""The report of `embed`."""

from pathlib import Path

from stemloop.formats.frames import read_frame, records
from stemloop.report.page import write_page


def write_report(report: Path, record: Path, heads: Path | None = None, structures: Path | None = None) -> None:
    rnas = read_frame(record.parent / "rnas.tsv").dropna(subset="x")[["id", "family", "length", "x", "y"]]
    data = {"rnas": records(rnas), "homology": records(read_frame(record.parent / "homology.tsv"))}
    data["heads"] = records(read_frame(heads)) if heads else []
    scored = read_frame(structures)["inf"].dropna().tolist() if structures else []
    write_page(report, "embed", record, data, scored=scored)
