"""The report of `fold`."""

from collections import defaultdict
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from stemloop.formats.tables import read_result_rows
from stemloop.jobs.fold.files import FoldTables
from stemloop.report.layout import layout, packed
from stemloop.report.page import write_page

# What a browser opens promptly. The page says so when there is more, and the tables always hold everything.
MAX_RNAS, MAX_BASES = 50_000, 5_000_000
_CONFORMATIONS_SHOWN = 3
_NUMBERS = ("length", "pair_confidence", "probing_agreement", "confidence", "entropy", "psdi", "conformations")
_ENTROPY_STEPS_PER_BIT = 40


def _number(cell: str) -> float | None:
    return float(cell) if cell else None


def write_report(
    report: Path,
    record: Path,
    tables: FoldTables,
    accessibility: Path | None = None,
    variants: Path | None = None,
    variant_bases: Path | None = None,
) -> None:
    rows: list[dict[str, str]] = []
    count = total_bases = shown_bases = 0
    for count, row in enumerate(read_result_rows(tables.structures), 1):
        total_bases += int(row["length"])
        if count <= MAX_RNAS and total_bases <= MAX_BASES:
            rows.append(row)
            shown_bases = total_bases

    along = np.loadtxt(
        tables.bases,
        delimiter="\t",
        comments=None,
        skiprows=1,
        usecols=(-3, -2),
        max_rows=shown_bases,
        ndmin=2,
        encoding="utf-8",
    )
    confidence, entropy = along[:, 0] * 100, np.minimum(along[:, 1] * _ENTROPY_STEPS_PER_BIT, 255)
    shown_ids, commonest = {row["id"] for row in rows}, defaultdict(list)
    for row in takewhile(lambda row: row["id"] in shown_ids, read_result_rows(tables.conformations)):
        if int(row["rank"]) <= _CONFORMATIONS_SHOWN:
            commonest[row["id"]].append((float(row["share"]), row["structure"]))

    families = defaultdict(list)
    for row in takewhile(lambda row: row["id"] in shown_ids, read_result_rows(tables.families)):
        families[row.pop("id")].append(row)

    rnas: list[dict[str, Any]] = []
    start = 0
    for row in rows:
        stop = start + int(row["length"])
        rnas.append(
            {key: row[key] for key in ("id", "sequence", "structure", "supported_by")}
            | {key: _number(row[key]) for key in _NUMBERS}
            | {
                "baseConfidence": packed(confidence[start:stop], "u1"),
                "baseEntropy": packed(entropy[start:stop], "u1"),
                "layout": layout(row["structure"]),
                "commonest": commonest[row["id"]],
                "families": families[row["id"]],
            }
        )
        start = stop
    data = {"rnas": rnas, "entropyStepsPerBit": _ENTROPY_STEPS_PER_BIT}
    write_page(report, Path(__file__).parent, record, data, count=count, shown=len(rnas), total_bases=total_bases)
