"""Write the tables that config/presets/bundled-model.yaml reads. No test RNA is in them.

TVAE recognises families, so every RNA first gets the family of its relatives. Then no held-out family can come back
unnamed, or under another name.
"""

import zlib
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import stemloop
from common import TRAINING_STYLES, data_parser, training_ids
from stemloop.datasets.knots import knot_domains
from stemloop.datasets.rna_tables import rna_table
from stemloop.predictors.homology.relatives import assign_families, find_relatives
from stemloop.predictors.tvae.examples import knowable_alone

parser = data_parser(__doc__)
parser.add_argument("--out", type=Path, default=Path("results/training/tvae"))
arguments = parser.parse_args()
source, out = arguments.data / "structure", arguments.out
out.mkdir(parents=True, exist_ok=True)

allowed = training_ids(source)
rows = [
    (name, replace(record, style=style))
    for name, style in TRAINING_STYLES.items()
    for record in stemloop.read(source / f"{name}.tsv.gz")
    if (name, record.id) in allowed
]
# rfam_seed leaves out the consensus's non-canonical pairs, and bpRNA keeps them. One style needs one convention.
consensus = {(rna.family, rna.sequence): rna.structure for rna in stemloop.read(source / "rfam14.2_seed.sto.gz")}
for name, record in rows:
    if name == "rfam_seed":
        record.structure = consensus[record.family, record.sequence]
records = [record for _, record in rows]
relatives = find_relatives(records, 2)
families = assign_families(records, relatives)
sizes = Counter(families)
# prepare_training.py held these out of the loop model. Large ones are too useful to the network to spare.
held = {name for name in families if name.startswith("RF") and zlib.crc32(name.encode()) % 5 == 0 and sizes[name] <= 30}

sets, taken, is_apart = defaultdict(list), Counter(), set()
for number, (name, record) in enumerate(rows):
    if name in ("archiveii", "pdb_train") and zlib.crc32(record.id.encode()) % (12 if name == "archiveii" else 3) == 0:
        is_apart.add(number)
        sets[f"valid_{name}"].append(record)
is_apart |= {k for number in is_apart for k in relatives[number].others[relatives[number].similarity >= 0.85]}
for number, (name, record) in enumerate(rows):
    record.family = families[number]
    if record.family not in held and number not in is_apart:
        sets[name].append(record)
        continue
    sets["profiles_only"].append(record)
    if (
        record.family in held
        and name == "rfam_seed"
        and taken[record.family] < 3
        and (record.structure >= 0).mean() > 0.2
    ):
        taken[record.family] += 1
        sets["valid_families"].append(replace(record, structure=knowable_alone(record)))
rng, taken = np.random.default_rng(0), Counter()
for domain in (domain for record in records if record.family in held for domain in knot_domains(record, rng)):
    taken[domain.family] += 1
    if taken[domain.family] <= 4:
        sets["valid_knots"].append(domain)
sets["valid_vl0"] = [replace(record, style="core") for record in stemloop.read(source / "bprna_vl0.tsv.gz")[::2]]

for name, members in sets.items():
    with rna_table(out / f"{name}.tsv.gz") as add:
        for record in members:
            add(record)
    print(name, len(members), len({record.family for record in members}), sep="\t")
