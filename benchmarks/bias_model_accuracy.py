"""Held-out deviance R² of `stemloop bias-model`, worked out here from its predictions."""

import tempfile
from pathlib import Path

import pandas as pd
from scipy.special import xlogy

from common import STEMLOOP, data_parser, measure

parser = data_parser(__doc__)
parser.add_argument("libraries", nargs="*", default=["w1", "b1", "g1"])
arguments = parser.parse_args()
print("library", "R2", "seconds", "peak MB", sep="\t")
for library in arguments.libraries:
    with tempfile.TemporaryDirectory() as out:
        seconds, memory = measure(
            *STEMLOOP, "bias-model", arguments.data / f"rnaseq/mseq_top100/{library}.csv.gz", "--out", out
        )
        table = pd.read_csv(Path(out, "predictions.tsv"), sep="\t")
    counts, flat = table["count"], table.groupby("index")["count"].transform("mean")
    model, null = ((xlogy(counts, counts / fitted) - counts + fitted).sum() for fitted in (table["expected"], flat))
    print(library, f"{1 - model / null:.3f}", f"{seconds:.0f}", f"{memory:.0f}", sep="\t", flush=True)
