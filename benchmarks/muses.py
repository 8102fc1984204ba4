"""MUSES with its default weights on bpRNA-new: its speed on one core, and its F1 beside its members'."""

import json
import os
import tempfile
from pathlib import Path

from common import STEMLOOP, held_out_parser, measure, read_table
from stemloop.runtime.config import schema

RNACENTRAL = 21_477_078  # RNAs of up to 512 bases, as structRFM counts them

arguments = held_out_parser(__doc__).parse_args()
members = [
    member | {"source": arguments.model} if member["source"] == "tvae" else member
    for member in schema("annotate")["properties"]["members"]["default"]
]
test_set = str(arguments.data.resolve() / "structure/bprna_new.tsv.gz")
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    config = {
        "annotate": {"inputs": test_set, "members": members},
        "evaluate": {
            "references": test_set,
            "predictors": ["annotate", "loop", {"source": arguments.model, "name": "tvae"}],
        },
    }
    Path("config.json").write_text(json.dumps(config))
    run = [*STEMLOOP, "run", "--quiet", "all", "--configfile", "config.json", "--cores"]
    measure(*run, 1, "annotate")
    seconds = os.times().children_user + os.times().children_system
    measure(*run, 2)
    summary = read_table(Path("results/evaluate/summary.tsv"), "predictor", "average", "metric", "value", "rnas")
for row in summary:
    if (row["average"], row["metric"]) == ("mean", "f1"):
        print(row["predictor"], row["value"], sep="\t")
rate = int(summary[0]["rnas"]) / seconds
print(f"{rate:.0f} RNAs a core-second; RNAcentral at this rate: {RNACENTRAL / rate / 3600:.0f} core-hours")
