"""Write the tables that config/presets/bundled-encoder.yaml reads.

They hold no family of bpRNA-new, nothing that the held-out library lacks, and no near copy of a task's test RNA.
"""

import zlib
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import stemloop
from common import data_parser
from library_data import held_out, is_microrna
from stemloop.datasets.rna_tables import rna_table
from stemloop.datasets.similarity import close_neighbours

NEAR_COPY, STRETCH, LONGEST = 0.95, 200, 512
MOST_OF_A_FAMILY, MOST_OF_A_MICRORNA, VALIDATED_OF_A_FAMILY = 40, 6, 4
# The second stage has as many members again of each large family, and all of these two, which users bring most.
COMMONEST = {"trna": "RF00005", "5s": "RF00001"}
FIRST_RECENT_FAMILY = "RF02000"  # later ones are mostly small RNAs, as bpRNA-new's are
# Messenger and genomic RNA is hard to predict and teaches little at this size, so a sample of it will do.
SAMPLED = {"ires": 2000, "lncrna_human": 400, "lncrna_mouse": 400, "splice_donor": 400, "splice_acceptor": 400}


def checksum(text):
    return zlib.crc32(text.encode())


parser = data_parser(__doc__)
parser.add_argument("--out", type=Path, default=Path("results/training/encoder"))
arguments = parser.parse_args()
data, rng = arguments.data, np.random.default_rng(0)
arguments.out.mkdir(parents=True, exist_ok=True)

sets = {"families": [], "large_families": [], "valid": [], "stretches": []}
alignments, structures = held_out(data / "structure", 2)
of_family = defaultdict(list)
for rna in (rna for rnas in structures.values() for rna in rnas):
    of_family[COMMONEST.get(rna.family.lower(), rna.family)].append(rna)
for family, members in alignments:
    distinct = {rna.sequence: rna for rna in members if len(rna.sequence) <= LONGEST}
    rnas = [replace(distinct[text], family=family.accession) for text in sorted(distinct, key=checksum)]
    is_recent = family.accession >= FIRST_RECENT_FAMILY and not is_microrna(family)
    if is_recent and len(rnas) >= VALIDATED_OF_A_FAMILY and checksum(family.accession) % 2:
        sets["valid"] += rnas[:VALIDATED_OF_A_FAMILY]
    else:
        sets["families"] += rnas[: MOST_OF_A_MICRORNA if is_microrna(family) else MOST_OF_A_FAMILY]
        if len(rnas) >= MOST_OF_A_FAMILY and not is_microrna(family):
            others = [
                replace(rna, family=family.accession)
                for rna in of_family[family.accession]
                if len(rna.sequence) <= LONGEST
            ]
            most = None if family.accession in COMMONEST.values() else MOST_OF_A_FAMILY
            sets["large_families"] += (others + rnas[MOST_OF_A_FAMILY:])[:most]
for name, count in SAMPLED.items():
    rnas = stemloop.read(data / f"function/{name}_train.tsv.gz")
    sets["stretches"] += [replace(rnas[k], family="") for k in rng.permutation(len(rnas))[:count]]

tests = [record.sequence for record in stemloop.read(*data.glob("function/*_test.tsv.gz"))]
for name, rnas in sets.items():
    identities = close_neighbours([rna.sequence for rna in rnas], tests)[1]
    kept = [rna for rna, identity in zip(rnas, identities, strict=True) if identity < NEAR_COPY]
    with rna_table(arguments.out / f"{name}.tsv.gz") as add:
        for number, rna in enumerate(kept):
            if name == "stretches":
                start = rng.integers(max(len(rna.sequence) - STRETCH, 0) + 1)
                rna = replace(rna, sequence=rna.sequence[start : start + STRETCH])
            add(replace(rna, id=f"{name}_{number}"))
    print(name, len(kept), "of", len(rnas), "in", len({rna.family for rna in kept}), "families")
