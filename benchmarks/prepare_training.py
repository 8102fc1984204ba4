"""Write the training and validation tables that config/presets/loop-model.yaml reads. No test RNA is in them."""

import zlib
from collections import Counter
from pathlib import Path

from common import TRAINING_STYLES, data_parser, more_probing, read_table, training_ids, write_table

COLUMNS = ("id", "family", "sequence", "structure")

parser = data_parser(__doc__)
parser.add_argument("--out", type=Path, default=Path("results/training"))
arguments = parser.parse_args()
source, out = arguments.data / "structure", arguments.out
out.mkdir(parents=True, exist_ok=True)

allowed = training_ids(source)
sets = {
    name: [
        row | {"style": style}
        for row in read_table(source / f"{name}.tsv.gz", *COLUMNS)
        if (name, row["id"]) in allowed
    ]
    for name, style in TRAINING_STYLES.items()
}

# A fifth of Rfam's families stand in for unseen ones: four members of each, if their labels hold a real structure.
held = [row for row in sets["rfam_seed"] if zlib.crc32(row["family"].encode()) % 5 == 0]
held_families, taken = {row["family"] for row in held}, Counter()
sets["rfam_seed"] = [row for row in sets["rfam_seed"] if row["family"] not in held_families]
sets["valid_families"] = []
for row in held:
    if taken[row["family"]] < 4 and row["structure"].count(".") < 0.8 * len(row["structure"]):
        taken[row["family"]] += 1
        sets["valid_families"].append(row)
sets["valid_pdb"] = sets.pop("pdb_train")
sets["valid_vl0"] = [row | {"style": "core"} for row in read_table(source / "bprna_vl0.tsv.gz", *COLUMNS)]
probed = read_table(source / "probing.tsv.gz", *COLUMNS, "reactivity", "dataset")
shape = [row for row in probed if row["dataset"] == "shapeknots_train"]
shape += [row for row in more_probing(source, "fit") if row["reagent"] != "DMS"]
sets["probing"] = [{key: row[key] for key in ("id", "sequence", "structure", "reactivity")} for row in shape]
sets["dms"] = [row for row in more_probing(source, "fit") if row["reagent"] == "DMS"]

for name, rows in sets.items():
    write_table(out / f"{name}.tsv", rows)
    print(f"{name}\t{len(rows)}")
