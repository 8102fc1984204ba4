"""Mean per-RNA F1 on the test sets: `stemloop fold`, scored by `stemloop evaluate`."""

import tempfile
from pathlib import Path

import numpy as np

import stemloop
from common import STEMLOOP, held_out_parser, measure, read_table
from stemloop.structure.metrics import crossing_pairs

STYLES = {"bprna_ts0": "core", "bprna_new": "core", "archiveii_test": "complete", "pdb_sinc_test": "complete"}
STYLES |= {"pseudobase_test": "complete", "pdb_recent_test": "complete"}
NEWER_THAN_THE_LIBRARY = "pdb_recent_test"  # so the bundled model is scored on it


def calibration_errors(out, records):
    """The mean gap between a predicted pair's confidence and how often such pairs are right, over ten bins."""
    predicted = stemloop.read(out / "structures.tsv")
    confidence = np.array([float(row["confidence"]) for row in read_table(out / "bases.tsv", "confidence", "id")])
    ours, known = (np.concatenate([record.structure for record in group]) for group in (predicted, records))
    crossing = np.concatenate([crossing_pairs(record.structure) for record in predicted])
    bins, gaps = np.minimum(10 * confidence, 9).astype(int), confidence - (ours == known)
    return "".join(
        f"calibration of {name} {np.abs(np.bincount(bins[used], gaps[used])).sum() / used.sum():.3f}; "
        for name, used in (("pairs", ours >= 0), ("knot pairs", crossing >= 0))
        if used.any()
    )


def score(path, style, predictor, scratch, training):
    out, scored, notes = scratch / "folded", scratch / "scored", ""
    if predictor != "vienna_mfe":
        choice = "--model" if predictor.endswith(".safetensors") else "--method"
        measure(
            *STEMLOOP, "fold", path, "--out", out, choice, predictor, "--style", style, "--samples", 0, "--no-report"
        )
        predictor, notes = out / "structures.tsv", calibration_errors(out, stemloop.read(path))
    measure(*STEMLOOP, "evaluate", path, "--predictors", predictor, "--out", scored, *training)
    (mean,) = (
        row
        for row in read_table(scored / "summary.tsv", "average", "metric", "value")
        if row["average"] + row["metric"] == "meanf1"
    )
    groups = [
        row
        for row in read_table(scored / "groups.tsv", "grouping", "group", "rnas", "f1")
        if row["grouping"] in ("pseudoknots", "identity")
    ]
    return f"{float(mean['value']):.3f}", notes + "; ".join(
        f"{row['group']} ({row['rnas']}) {float(row['f1']):.3f}" for row in groups
    )


parser = held_out_parser(__doc__)
parser.add_argument(
    "--predictors", nargs="+", default=["tvae", "loop", "vienna", "vienna_mfe"], help="methods or further model files"
)
parser.add_argument("--sets", nargs="+", default=list(STYLES))
parser.add_argument("--training", nargs="+", default=[], help="training files, to score TS0 by identity to them")
arguments = parser.parse_args()
with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    for label in arguments.sets:
        path = arguments.data / f"structure/{label}.tsv.gz"
        training = ["--training", *arguments.training] if arguments.training and label == "bprna_ts0" else []
        for predictor in arguments.predictors:
            source = arguments.model if predictor == "tvae" and label != NEWER_THAN_THE_LIBRARY else predictor
            figures = score(path, STYLES.get(label, "complete"), source, scratch, training)
            print(label, predictor, *figures, sep="\t", flush=True)
