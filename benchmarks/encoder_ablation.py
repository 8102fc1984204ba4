"""Each objective of `pretrain`, at equal steps. First run: python benchmarks/prepare_pretraining.py DATA"""

import json
import os
import tempfile
from itertools import product
from pathlib import Path

from common import STEMLOOP, data_parser, measure
from stemloop.runtime.parallel import ordered_map, set_up_process

set_up_process()

import pandas as pd  # noqa: E402

from encoder_accuracy import figures  # noqa: E402

VARIANTS = {
    "plain masking": {"masking": "mlm", "objectives": ["masking"], "pairing_input": False},
    "SgMLM": {"objectives": ["masking"], "pairing_input": False},
    "SgMLM, pairs": {"objectives": ["masking", "pairs"], "pairing_input": False},
    "SgMLM, pairs, pairing input": {"objectives": ["masking", "pairs"]},
    "all": {},
    "all, plain masking": {"masking": "mlm"},
}

parser = data_parser(__doc__)
parser.add_argument("--tables", type=Path, default=Path("results/training/encoder"))
parser.add_argument("--steps", type=int, default=300)
parser.add_argument("--seeds", type=int, default=2)
parser.add_argument("--cores", type=int, default=2)
arguments = parser.parse_args()
data, tables = arguments.data.resolve(), arguments.tables.resolve()
section = {"data": str(tables / "families.tsv.gz"), "valid": str(tables / "valid.tsv.gz"), "batch": 32}
section |= {
    "layers": 3,
    "width": 64,
    "heads": 2,
    "output_width": 128,
    "steps": arguments.steps,
    "validate_every": arguments.steps,
}


def trial(choice):
    seed, name = choice
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        Path("config.json").write_text(json.dumps({"seed": seed, "pretrain": section | VARIANTS[name]}))
        seconds, _ = measure(*STEMLOOP, "run", "-c", 1, "--quiet", "all", "--configfile", "config.json")
        row = {"variant": name, "seconds": seconds, **figures(Path("results/pretrain/encoder.safetensors"), data, 1, 6)}
        os.chdir(data)
    print(seed, row, flush=True)
    return row


rows = list(ordered_map(trial, list(product(range(arguments.seeds), VARIANTS)), arguments.cores))
print(pd.DataFrame(rows).groupby("variant", sort=False).agg(["mean", "std"]).T.round(3).to_string())
