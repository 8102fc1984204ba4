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
from common import data_parser
from library_data import IDENTITY, held_out, is_microrna, resembling, sequences_of
from stemloop.datasets.knots import knot_domains
from stemloop.datasets.rna_tables import rna_table
from stemloop.predictors.homology.relatives import assign_families, find_relatives
from stemloop.predictors.tvae.labels import knowable_alone

LONGEST = 512
MOST_OF_A_FAMILY, MOST_OF_A_MICRORNA = 16, 4
VALIDATED_ONE_IN = {"archiveii": 12, "pdb": 4, "pseudobase": 3}
SET_OF = {"pdb_train": "pdb", "pdb_dated_train": "pdb", "pseudobase_train": "pseudobase"}


def checksum(text):
    return zlib.crc32(text.encode())


parser = data_parser(__doc__)
parser.add_argument("--out", type=Path, default=Path("results/training/tvae"))
arguments = parser.parse_args()
source, out = arguments.data / "structure", arguments.out
out.mkdir(parents=True, exist_ok=True)

alignments, structures = held_out(source, 2)
rows = [(SET_OF.get(name, name), record) for name, records in structures.items() for record in records]
for family, members in alignments:
    most = MOST_OF_A_MICRORNA if is_microrna(family) else MOST_OF_A_FAMILY
    rows += [("rfam_seed", row) for row in sorted(members, key=lambda row: checksum(row.sequence))[:most]]
rows = [(name, record) for name, record in rows if len(record.sequence) <= LONGEST]
# The gain from reactivities is measured on these.
probed = resembling({record.sequence for _, record in rows}, sequences_of(source, "probing_more"), IDENTITY, 2)
rows = [
    (name, replace(record, id=f"{name}_{k}")) for k, (name, record) in enumerate(rows) if record.sequence not in probed
]
records = [record for _, record in rows]
relatives = find_relatives(records, 2)
families = assign_families(records, relatives)
sizes = Counter(families)
# prepare_training.py held these out of the loop model. Large ones are too useful to the network to spare.
held = {name for name in families if name.startswith("RF") and checksum(name) % 5 == 0 and sizes[name] <= 30}
microrna = {family.key for family, _ in alignments if is_microrna(family)}
held -= microrna

sets, taken, is_apart = defaultdict(list), Counter(), set()
for number, (name, record) in enumerate(rows):
    if name in VALIDATED_ONE_IN and checksum(record.sequence) % VALIDATED_ONE_IN[name] == 0:
        is_apart.add(number)
        sets[f"valid_{name}"].append(record)
is_apart |= {k for number in is_apart for k in relatives[number].others[relatives[number].similarity >= 0.85]}
for number, (name, record) in enumerate(rows):
    record.family = families[number]
    if record.family not in held and number not in is_apart:
        sets[name].append(record)
        continue
    sets["profiles_only"].append(record)
    is_structured = name == "rfam_seed" and (record.structure >= 0).mean() > 0.2
    if record.family in held and is_structured and taken[record.family] < 3:
        taken[record.family] += 1
        sets["valid_families"].append(replace(record, structure=knowable_alone(record)))
rng, taken = np.random.default_rng(0), Counter()
for domain in (domain for record in records if record.family in held for domain in knot_domains(record, rng)):
    taken[domain.family] += 1
    if taken[domain.family] <= 4:
        sets["valid_pseudobase"].append(domain)
sets["valid_knots"] = sets.pop("valid_pseudobase")
sets["valid_vl0"] = [replace(record, style="core") for record in stemloop.read(source / "bprna_vl0.tsv.gz")[::2]]

for name, members in sets.items():
    with rna_table(out / f"{name}.tsv.gz") as add:
        for record in members:
            add(record)
    print(name, len(members), len({record.family for record in members}), sep="\t")
