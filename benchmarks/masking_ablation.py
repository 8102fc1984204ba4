"""SgMLM against plain MLM at equal steps. First run: python benchmarks/prepare_pretraining.py DATA"""

import json
import os
import tempfile
from itertools import product
from pathlib import Path

import pandas as pd

from common import STEMLOOP, data_parser, measure, read_table, write_table
from stemloop.formats.frames import read_frame

parser = data_parser(__doc__)
parser.add_argument("--known", type=Path, default=Path("results/training/encoder/known.tsv.gz"))
parser.add_argument("--steps", type=int, default=600)
parser.add_argument("--cores", type=int, default=2)
arguments = parser.parse_args()
data, known, rows = arguments.data.resolve(), str(arguments.known.resolve()), []
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    # Samples, so that six runs take minutes.
    for name, source, columns, step in (
        ("valid", "structure/bprna_vl0", ["structure"], 13),
        ("unseen", "structure/bprna_new", ["structure", "family"], 8),
        ("train", "function/nrc_train", ["label"], 5),
        ("test", "function/nrc_test", ["label"], 4),
    ):
        write_table(Path(f"{name}.tsv"), read_table(data / f"{source}.tsv.gz", "sequence", "id", *columns)[::step])
    sizes = {"layers": 3, "width": 64, "heads": 2, "max_length": 128, "validate_every": arguments.steps}
    task = {"train": "train.tsv", "test": "test.tsv", "encoder": "pretrain", "keep": "encoder", "steps": 100}
    for seed, masking in product(range(3), ("sgmlm", "mlm")):
        config = {
            "seed": seed,
            "pretrain": {"data": known, "masking": masking, "steps": arguments.steps, **sizes},
            "embed": {"inputs": "unseen.tsv", "valid": "valid.tsv", "encoder": "pretrain", "features": []},
            "tasks": {"nrc": task | {"structure": False, "one_hot": False, "long_rnas": "adjacent"}},
        }
        Path("config.json").write_text(json.dumps(config))
        measure(*STEMLOOP, "run", "-c", arguments.cores, "--quiet", "all", "--configfile", "config.json")
        tables = ("pretrain/recovery", "embed/homology", "embed/structures", "tasks/nrc/metrics")
        recovery, homology, structures, metrics = (read_frame(Path(f"results/{name}.tsv")) for name in tables)
        figures = dict(zip(recovery["bases"], recovery["recovered"], strict=True))
        figures |= {"overlap ratio": homology.groupby("feature")["overlap_ratio"].first()["mean"]}
        rows.append({"masking": masking, **figures, "INF": structures["inf"].mean(), "nRC F1": metrics["f1"][0]})
        print(seed, rows[-1], flush=True)
print(pd.DataFrame(rows).groupby("masking").agg(["mean", "std"]).T.round(4))
