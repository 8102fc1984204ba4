"""The report of `evaluate`."""

from pathlib import Path
from typing import Any

from stemloop.formats.frames import read_frame, records
from stemloop.jobs.evaluate.files import EvaluateTables
from stemloop.report.packing import packed_layout
from stemloop.report.page import write_page

_BASES_DRAWN = 1_500_000
_SIGNIFICANT = 0.05  # the largest q


def _leader_first(row: dict[str, Any]) -> dict[str, Any]:
    """A comparison with the better predictor first, and with its verdict."""
    if row["difference"] < 0:
        names = {"predictor": row["other"], "other": row["predictor"]}
        gap = {"difference": -row["difference"], "low": -row["high"], "high": -row["low"]}
        row = row | names | gap | {"cohens_d": row["cohens_d"] and -row["cohens_d"]}
    return row | {"is_significant": row["q"] < _SIGNIFICANT and row["low"] > 0}


def _findings(data: dict[str, Any]) -> dict[str, Any]:
    """The best predictor's mean F1, and its narrowest lead: one that is not significant, if there is such."""
    means = (row for row in data["summary"] if (row["average"], row["metric"]) == ("mean", "f1"))
    best = max(means, key=lambda row: row["value"])
    leads = (row for row in data["comparisons"] if row["predictor"] == best["predictor"])
    return {"best": best, "lead": min(leads, key=lambda row: (row["is_significant"], row["difference"]), default=None)}


def write_report(report: Path, record: Path, files: EvaluateTables) -> None:
    tables = {name: read_frame(path) for name, path in files.named().items()}
    references, per_rna = tables.pop("references"), tables.pop("per_rna").fillna({"structure": ""})
    by_predictor = dict(list(per_rna.groupby("predictor", sort=False)))
    shown = int((references["length"].cumsum() * (len(by_predictor) + 1) <= _BASES_DRAWN).sum())
    rnas = records(references[:shown])
    for number, rows in enumerate(by_predictor.values()):
        for rna, f1, structure in zip(rnas, rows["f1"], rows["structure"], strict=False):
            rna[f"f1_{number}"] = f1
            rna.setdefault("predicted", []).append({"structure": structure, "layout": packed_layout(structure)})
    for rna in rnas:
        rna["layout"] = packed_layout(rna["structure"])
    data = {name: records(table) for name, table in tables.items()} | {"rnas": rnas, "predictors": [*by_predictor]}
    data["comparisons"] = [*map(_leader_first, records(tables["comparisons"]))]
    counts = {"count": len(references), "shown": shown}
    write_page(report, Path(__file__).parent, record, data, files.named().values(), **counts, **_findings(data))
