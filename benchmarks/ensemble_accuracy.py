"""The F1 of the best of 20 samples on bpRNA-new, through `stemloop fold`."""

import tempfile
from pathlib import Path

import numpy as np

import stemloop
from common import STEMLOOP, held_out_parser, measure, read_table
from stemloop.formats.dotbracket import parse_structure
from stemloop.structure.metrics import f1

parser = held_out_parser(__doc__)
parser.add_argument("--methods", nargs="+", default=["tvae", "loop", "vienna"])
arguments = parser.parse_args()
path = arguments.data / "structure/bprna_new.tsv.gz"
known = {record.id: record.structure for record in stemloop.read(path)}
print("method", "best of 20", "mean", sep="\t")
for method in arguments.methods:
    with tempfile.TemporaryDirectory() as out:
        choice = ["--model", arguments.model] if method == "tvae" else ["--method", method]
        measure(*STEMLOOP, "fold", path, "--out", out, *choice, "--style", "core", "--samples", 20, "--no-report")
        samples = read_table(Path(out, "samples.tsv"), "id", "structure")
    scores = np.reshape([f1(parse_structure(row["structure"]), known[row["id"]]) for row in samples], (-1, 20))
    print(method, f"{scores.max(axis=1).mean():.3f}", f"{scores.mean():.3f}", sep="\t", flush=True)
