"""Write the bundled model without the profiles of its held-out families, so that they are new to it again.

config/presets/muses-weights.yaml reads it. With those profiles, TVAE would have seen the answers.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np

import stemloop
from stemloop.predictors.homology.library import ProfileLibrary
from stemloop.predictors.loading import load_tvae

folder = Path("results/training/tvae")
model = load_tvae("bundled")
library, held = model.evidence.library, {record.family for record in stemloop.read(folder / "valid_families.tsv.gz")}
kept = np.array([family not in held for family in library.families])
masks = {len(kept): kept, library.lengths.sum(): np.repeat(kept, library.lengths)}
arrays = {name: array[..., masks[array.shape[-1]]] for name, array in library.arrays().items()}
reduced = ProfileLibrary(**arrays, families=[family for family in library.families if family not in held])
replace(model, evidence=replace(model.evidence, library=reduced)).save(folder / "unseen.safetensors")
