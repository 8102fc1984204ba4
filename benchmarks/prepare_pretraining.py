"""Write the tables that config/presets/bundled-encoder.yaml reads. No sequence of any test set is in them."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import stemloop
from common import TRAINING_STYLES, data_parser, training_ids
from stemloop.datasets.rna_tables import rna_table
from stemloop.datasets.similarity import close_neighbours

NEAR_COPY, STRETCH = 0.95, 300
# Messenger and genomic RNA is hard to predict and teaches little at this size, so a sample of it will do.
SAMPLED = {
    "nrc": None,
    "ires": 2000,
    "lncrna_human": 400,
    "lncrna_mouse": 400,
    "splice_donor": 400,
    "splice_acceptor": 400,
}
TESTS = ("bprna_ts0", "bprna_vl0", "bprna_new", "archiveii_test", "pdb_sinc_test", "probing")

parser = data_parser(__doc__)
parser.add_argument("--out", type=Path, default=Path("results/training/encoder"))
arguments = parser.parse_args()
data, rng = arguments.data, np.random.default_rng(0)
arguments.out.mkdir(parents=True, exist_ok=True)

test_files = [*(data / f"structure/{name}.tsv.gz" for name in TESTS), *data.glob("function/*_test.tsv.gz")]
tests = [record.sequence for record in stemloop.read(*test_files, data / "tertiary/rna3d_test_index.tsv.gz")]
allowed = training_ids(data / "structure")
sets = {"known": [], "unknown": []}
for name in TRAINING_STYLES:
    sets["known"] += [rna for rna in stemloop.read(data / f"structure/{name}.tsv.gz") if (name, rna.id) in allowed]
for name, count in SAMPLED.items():
    rnas = stemloop.read(data / f"function/{name}_train.tsv.gz")
    sets["unknown"] += [rnas[k] for k in rng.permutation(len(rnas))[:count]]

seen = set(tests)
for name, rnas in sets.items():
    identities, written = close_neighbours([rna.sequence for rna in rnas], tests)[1], 0
    with rna_table(arguments.out / f"{name}.tsv.gz") as add:
        for rna, identity in zip(rnas, identities, strict=True):
            if identity < NEAR_COPY and rna.sequence not in seen:
                seen.add(rna.sequence)
                start = rng.integers(max(len(rna.sequence) - STRETCH, 0) + 1)
                add(rna if name == "known" else replace(rna, sequence=rna.sequence[start : start + STRETCH]))
                written += 1
    print(name, written, "of", len(rnas))
