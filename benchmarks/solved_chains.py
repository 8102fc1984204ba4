"""The dated all-atom chains of the wwPDB, as the 3D benchmarks read them."""

import numpy as np
import pandas as pd

from stemloop.formats.coordinates import ATOMS, C1S, C2, C4, C6, Chain, N

CUTOFF = "2021-01-01"  # nothing that is fitted sees a chain from this day on
MISSING = -32768


def solved_chains(data):
    """The index, with each row's chain. Residues without a whole base are dropped, as from a PDB file."""
    index = pd.read_csv(data / "tertiary/rna3d_allatom_index.tsv.gz", sep="\t").fillna({"release_date": "", "rfam": ""})
    with np.load(data / "tertiary/rna3d_allatom.npz") as packed:
        names, offsets = packed["atoms"].tolist(), packed["offsets"]
        stored = np.where(packed["coords"] == MISSING, np.nan, packed["coords"] * packed["scale"])
    atoms = stored[:, [names.index("N9" if name == "N" else name) for name in ATOMS]]
    is_pyrimidine = np.isnan(atoms[:, N, 0])
    atoms[is_pyrimidine, N] = atoms[is_pyrimidine, ATOMS.index("N1")]
    atoms[is_pyrimidine, ATOMS.index("N1")] = np.nan
    chains = []
    for row, own in zip(index.itertuples(), np.split(atoms, offsets[1:-1]), strict=True):
        is_whole = ~np.isnan(own[:, [C1S, N, C2, C4, C6]]).any(axis=(1, 2))
        chains.append(Chain(row.id, "".join(np.array([*row.sequence])[is_whole]), own[is_whole]))
    may_train = (index["release_date"] != "") & (index["release_date"] < CUTOFF) & (index["near_test"] == 0)
    return index.assign(chain=chains, may_train=may_train)[[len(chain.sequence) > 0 for chain in chains]]
