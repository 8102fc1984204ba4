"""First-ranked models of the RNA-Puzzles, CASP15 and CASP16 targets, through `stemloop model3d`."""

import tempfile
from pathlib import Path

import pandas as pd

import stemloop
from common import STEMLOOP, TRAINING_STYLES, held_out_parser, measure, read_table, training_ids
from stemloop.datasets.similarity import nearest_neighbours
from stemloop.formats.coordinates import read_chains
from stemloop.formats.frames import read_frame

parser = held_out_parser(__doc__)
parser.add_argument("--networks", nargs="+", default=["bundled", "none"], help="files from fit_geometry, too")
parser.add_argument("--threads", type=int, default=2)
arguments = parser.parse_args()
index, natives = (arguments.data / f"tertiary/rna3d_test{ending}" for ending in ("_index.tsv.gz", ""))
targets, allowed = pd.DataFrame(read_table(index, "id", "set", "sequence")), training_ids(arguments.data / "structure")
trained = [
    rna.sequence
    for name in TRAINING_STYLES
    for rna in stemloop.read(arguments.data / f"structure/{name}.tsv.gz")
    if (name, rna.id) in allowed
]
targets["seen in 2D"] = nearest_neighbours(targets["sequence"].tolist(), trained, 1)[1] >= 0.9
print("Within 90% of an RNA that the 2D model trained on:", *targets["id"][targets["seen in 2D"]])
chains = [chain.sequence for chain in read_chains([arguments.data / "tertiary/rna3d_train.npz"])]
print(
    f"Highest identity to a training chain: {nearest_neighbours(targets['sequence'].tolist(), chains, 1)[1].max():.2f}"
)
for network in arguments.networks:
    with tempfile.TemporaryDirectory() as out:
        options = [
            "--natives",
            natives,
            "--network",
            network,
            "--fold-model",
            arguments.model,
            "--threads",
            arguments.threads,
        ]
        seconds, megabytes = measure(*STEMLOOP, "model3d", index, "--out", out, *options)
        models = read_frame(Path(out, "models.tsv")).merge(targets.drop(columns="sequence"), on="id")
    print(f"\n{network}: {seconds:.0f} s, {megabytes:.0f} MB, {(models['tm_score'] >= 0.45).sum()} at 0.45 or more")
    print("Confidence against TM-score:", models["confidence"].corr(models["tm_score"], "spearman"))
    for groups in (["set"], ["set", "seen in 2D"]):
        means = models.groupby(groups)[["tm_score", "rmsd", "gdt_ts", "ermsd", "inf", "clashes"]].mean()
        print(means.assign(targets=models.groupby(groups).size()).round(3).to_string(), flush=True)
