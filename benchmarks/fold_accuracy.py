"""Mean per-RNA F1 on the test sets: `stemloop fold`, scored by `stemloop evaluate`."""

import tempfile
from pathlib import Path

import numpy as np
import RNA

import stemloop
from common import STEMLOOP, held_out_parser, measure, read_table, write_table
from stemloop.formats.dotbracket import parse_structure
from stemloop.structure.metrics import f1

STYLES = {"bprna_ts0": "core", "bprna_new": "core", "archiveii_test": "complete", "pdb_sinc_test": "complete"}
PROBING = {"probing": (), "probing_shape": ("reactivity",)}


def mfe_with_shape(record):
    compound = RNA.fold_compound(record.sequence)
    compound.sc_add_SHAPE_deigan([-999, *np.nan_to_num(record.reactivity.clip(0), nan=-999)], 1.8, -0.6)
    return parse_structure(compound.mfe()[0])


def calibration_error(out, records):
    """The mean gap between a predicted pair's confidence and how often such pairs are right, over ten bins."""
    predicted = stemloop.read(out / "structures.tsv")
    confidence = np.array([float(row["confidence"]) for row in read_table(out / "bases.tsv", "confidence", "id")])
    ours, known = (np.concatenate([record.structure for record in group]) for group in (predicted, records))
    bins = np.minimum(10 * confidence, 9).astype(int)[ours >= 0]
    return np.abs(np.bincount(bins, (confidence - (ours == known))[ours >= 0])).sum() / len(bins)


def score(path, style, predictor, scratch, training):
    out, scored, notes = scratch / "folded", scratch / "scored", ""
    if predictor != "vienna_mfe":
        choice = "--model" if predictor.endswith(".safetensors") else "--method"
        measure(
            *STEMLOOP, "fold", path, "--out", out, choice, predictor, "--style", style, "--samples", 0, "--no-report"
        )
        predictor, notes = (
            out / "structures.tsv",
            f"calibration error {calibration_error(out, stemloop.read(path)):.3f}; ",
        )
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
parser.add_argument("--sets", nargs="+", default=[*STYLES, *PROBING])
parser.add_argument("--training", nargs="+", default=[], help="training files, to score TS0 by identity to them")
arguments = parser.parse_args()
with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    for label in arguments.sets:
        path = arguments.data / f"structure/{label}.tsv.gz"
        if label in PROBING:
            rows = read_table(
                arguments.data / "structure/probing.tsv.gz", "id", "sequence", "structure", "dataset", *PROBING[label]
            )
            write_table(path := scratch / "probing.tsv", [row for row in rows if row["dataset"] != "shapeknots_train"])
        training = ["--training", *arguments.training] if arguments.training and label == "bprna_ts0" else []
        for predictor in arguments.predictors:
            if (label, predictor) == ("probing_shape", "vienna_mfe"):
                figures = [
                    f"{np.mean([f1(mfe_with_shape(record), record.structure) for record in stemloop.read(path)]):.3f}"
                ]
            else:
                source = arguments.model if predictor == "tvae" else predictor
                figures = score(path, STYLES.get(label, "complete"), source, scratch, training)
            print(label, predictor, *figures, sep="\t", flush=True)
