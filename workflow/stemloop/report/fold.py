"""The report of `fold`."""

from base64 import b64encode
from collections import defaultdict
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
import RNA
from numpy.typing import NDArray

from stemloop.formats.dotbracket import CLOSING, OPENING
from stemloop.formats.tables import read_result_rows
from stemloop.report.page import write_page

# What a browser opens promptly. The page says so when there is more, and the tables always hold everything.
MAX_RNAS, MAX_BASES = 50_000, 5_000_000
_LONGEST_DRAWN = 40_000
_CONFORMATIONS_SHOWN = 3
_ENTROPY_STEPS_PER_BIT = 40
_WITHOUT_PSEUDOKNOTS = str.maketrans(dict.fromkeys(OPENING[1:] + CLOSING[1:], "."))


def _packed(values: NDArray, dtype: str) -> str:
    return b64encode(values.round().astype(dtype).tobytes()).decode()


def _layout(structure: str) -> str:
    """NAView's coordinates, as steps from base to base."""
    if not 1 < len(structure) <= _LONGEST_DRAWN:
        return ""
    points = RNA.naview_xy_coordinates(structure.translate(_WITHOUT_PSEUDOKNOTS))[: len(structure)]
    places = np.nan_to_num(np.array([[point.X for point in points], [point.Y for point in points]])).round()
    return _packed(np.diff(places, prepend=places[:, :1]), "<i2")


def _number(cell: str) -> float | None:
    return float(cell) if cell else None


def write_report(report: Path, record: Path, structures: Path, bases: Path, conformations: Path) -> None:
    rows: list[dict[str, str]] = []
    count = total_bases = shown_bases = 0
    for count, row in enumerate(read_result_rows(structures), 1):
        total_bases += int(row["length"])
        if count <= MAX_RNAS and total_bases <= MAX_BASES:
            rows.append(row)
            shown_bases = total_bases

    along = np.loadtxt(
        bases,
        delimiter="\t",
        comments=None,
        skiprows=1,
        usecols=(-2, -1),
        max_rows=shown_bases,
        ndmin=2,
        encoding="utf-8",
    )
    confidence, entropy = along[:, 0] * 100, np.minimum(along[:, 1] * _ENTROPY_STEPS_PER_BIT, 255)
    shown_ids, commonest = {row["id"] for row in rows}, defaultdict(list)
    for row in takewhile(lambda row: row["id"] in shown_ids, read_result_rows(conformations)):
        if int(row["rank"]) <= _CONFORMATIONS_SHOWN:
            commonest[row["id"]].append((float(row["share"]), row["structure"]))

    rnas: list[dict[str, Any]] = []
    start = 0
    for row in rows:
        stop = start + int(row["length"])
        rnas.append(
            {key: row[key] for key in ("id", "sequence", "structure")}
            | {key: _number(row[key]) for key in ("length", "confidence", "entropy", "psdi", "conformations")}
            | {
                "baseConfidence": _packed(confidence[start:stop], "u1"),
                "baseEntropy": _packed(entropy[start:stop], "u1"),
                "layout": _layout(row["structure"]),
                "commonest": commonest[row["id"]],
            }
        )
        start = stop
    data = {"rnas": rnas, "entropyStepsPerBit": _ENTROPY_STEPS_PER_BIT}
    write_page(report, "fold", record, data, count=count, shown=len(rnas), total_bases=total_bases)
