"""What reactivities add to a fold, on RNAs that no fit saw, and how well folds predict reactivities."""

import tempfile
from pathlib import Path

import numpy as np
from scipy.stats import pearsonr

import stemloop
from common import held_out_parser, more_probing, read_table
from stemloop.formats.dotbracket import parse_structure
from stemloop.predictors.homology.families import FamilyLibrary
from stemloop.predictors.loading import load_tvae
from stemloop.structure.metrics import f1

parser = held_out_parser(__doc__)
parser.add_argument("--methods", nargs="+", default=["tvae", "no-families", "loop", "vienna"])
arguments = parser.parse_args()
folder, scratch = arguments.data / "structure", tempfile.TemporaryDirectory()
# Most of these RNAs belong to known families, which leave the data little to add. Those that users probe often do not.
load_tvae(arguments.model).with_library(FamilyLibrary()).save(
    without_families := Path(scratch.name, "none.safetensors")
)


def values(row):
    return np.array(row["reactivity"].split(","), float)


def fold(rows, method, **options):
    model = {"tvae": arguments.model, "no-families": without_families}.get(method)
    sequences = [row["sequence"] for row in rows]
    return stemloop.fold(sequences, method="tvae" if model else method, model=model, samples=0, threads=2, **options)


def mean_f1(rows, method, **options):
    pairs = zip(fold(rows, method, **options), rows, strict=True)
    return np.mean([f1(parse_structure(rna.structure), parse_structure(row["structure"])) for rna, row in pairs])


def correlation(rows, method):
    """Pooled over all bases that have a reactivity, without its outliers, as EternaBench does."""
    unpaired = np.concatenate(
        [rna.pairs.unpaired[: len(values(row))] for rna, row in zip(fold(rows, method), rows, strict=True)]
    )
    reactivity = np.concatenate([values(row) for row in rows])
    kept = (reactivity > 0) & (reactivity < np.nanpercentile(reactivity, 97))
    return pearsonr(unpaired[kept], reactivity[kept])[0]


shape = read_table(folder / "probing.tsv.gz", "sequence", "structure", "dataset", "reactivity")
held = more_probing(folder, "held")
sets = {
    "probing test, SHAPE": [row for row in shape if row["dataset"] != "shapeknots_train"],
    "probing_more, SHAPE": [row for row in held if row["reagent"] != "DMS"],
    "probing_more, DMS": [row for row in held if row["reagent"] == "DMS"],
}
designed = read_table(folder / "eternabench_test.tsv.gz", "sequence", "reactivity")
for method in arguments.methods:
    for name, rows in sets.items():
        probing = {"reactivities": [*map(values, rows)], "probe": "dms" if name.endswith("DMS") else "shape"}
        print(f"{method}\t{name} ({len(rows)})\t{mean_f1(rows, method):.3f}\t{mean_f1(rows, method, **probing):.3f}")
    print(f"{method}\teternabench_test, correlation\t{correlation(designed, method):.3f}", flush=True)
