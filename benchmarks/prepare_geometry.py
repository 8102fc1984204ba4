"""Write the template library, and the chains that config/presets/bundled-geometry.yaml reads.

The library holds every chain. Training and validation take those from before 2021 that resemble no test target.
"""

import zlib
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from common import data_parser
from solved_chains import solved_chains
from stemloop.datasets.similarity import similar_pairs
from stemloop.formats.coordinates import ATOMS
from stemloop.jobs.fit_geometry.steps import is_usable
from stemloop.tertiary.library import Template, write_library

SHORTEST_VALIDATED, LARGEST_CLUSTER = 40, 6

parser = data_parser(__doc__)
parser.add_argument("--out", type=Path, default=Path("results/geometry"))
arguments = parser.parse_args()
arguments.out.mkdir(parents=True, exist_ok=True)
index = solved_chains(arguments.data)
write_library([*map(Template.of, index["chain"], index["release_date"])], arguments.out / "templates.safetensors")

# A quarter of the small clusters validate. Chains of one family, or 72% identical, are one cluster.
index = index[index["may_train"] & index["chain"].map(is_usable)]
sequences, families = [chain.sequence for chain in index["chain"]], index["rfam"].to_numpy(str)
is_long = np.array([len(sequence) >= SHORTEST_VALIDATED for sequence in sequences])
related = (families[:, None] == families) & (families != "")
related[*similar_pairs(sequences, 0.72, 1)] = True
_, clusters = connected_components(coo_array(related & is_long & is_long[:, None]), directed=False)
is_drawn = index.groupby(clusters)["id"].transform("first").map(lambda name: zlib.crc32(name.encode()) % 4 == 0)
is_valid = is_long & (np.bincount(clusters)[clusters] <= LARGEST_CLUSTER) & is_drawn.to_numpy()
for name, chains in (("train", index["chain"][~is_valid]), ("valid", index["chain"][is_valid])):
    np.savez(
        arguments.out / f"{name}.npz",
        atoms=ATOMS,
        ids=[chain.id for chain in chains],
        sequences=[chain.sequence for chain in chains],
        offsets=np.cumsum([0, *(len(chain.sequence) for chain in chains)]),
        coords=np.vstack([chain.coordinates for chain in chains]).astype(np.float32),
    )
    print(f"{name}\t{len(chains)}")
