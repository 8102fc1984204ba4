"""The report of `evaluate`."""

from pathlib import Path

from stemloop.formats.frames import read_frame, records
from stemloop.jobs.evaluate.files import EvaluateTables
from stemloop.report.layout import layout
from stemloop.report.page import write_page

_BASES_DRAWN = 1_500_000


def write_report(report: Path, record: Path, files: EvaluateTables) -> None:
    tables = {name: read_frame(path) for name, path in files.named().items()}
    references, per_rna = tables.pop("references"), tables.pop("per_rna").fillna({"structure": ""})
    by_predictor = dict(list(per_rna.groupby("predictor", sort=False)))
    shown = int((references["length"].cumsum() * (len(by_predictor) + 1) <= _BASES_DRAWN).sum())
    rnas = records(references[:shown])
    for number, rows in enumerate(by_predictor.values()):
        for rna, f1, structure in zip(rnas, rows["f1"], rows["structure"], strict=False):
            rna[f"f1_{number}"] = f1
            rna.setdefault("predicted", []).append({"structure": structure, "layout": layout(structure)})
    for rna in rnas:
        rna["layout"] = layout(rna["structure"])
    data = {name: records(table) for name, table in tables.items()} | {"rnas": rnas, "predictors": [*by_predictor]}
    write_page(report, Path(__file__).parent, record, data, count=len(references), shown=shown)
