"""The report of `embed`."""

from itertools import takewhile
from pathlib import Path
from typing import Any

from stemloop.formats.frames import read_frame, records
from stemloop.formats.tables import read_result_rows
from stemloop.report.page import write_page

# What a browser opens promptly. The page says so when there is more, and the tables always hold everything.
_MOST_RNAS, _MOST_NEIGHBOURS = 50_000, 10


def write_report(
    report: Path,
    record: Path,
    rnas: Path,
    homology: Path,
    neighbours: Path,
    heads: Path | None = None,
    structures: Path | None = None,
) -> None:
    listed = records(read_frame(rnas).head(_MOST_RNAS)[["id", "family", "length", "x", "y"]])
    shown: dict[str, dict[str, Any]] = {rna["id"]: rna | {"neighbours": []} for rna in listed}
    for row in takewhile(lambda row: row["id"] in shown, read_result_rows(neighbours)):
        if int(row["rank"]) <= _MOST_NEIGHBOURS:
            shown[row["id"]]["neighbours"].append((row["neighbour"], row["family"], float(row["similarity"])))
    data = {"rnas": [*shown.values()], "homology": records(read_frame(homology))}
    data["heads"] = records(read_frame(heads)) if heads else []
    scored = read_frame(structures)["inf"].dropna().tolist() if structures else []
    files = [rnas, neighbours, homology, heads, structures]
    write_page(report, Path(__file__).parent, record, data, files, scored=scored)
