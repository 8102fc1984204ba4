"""`stemloop scan` beside Infernal's `cmsearch --rfam`, on unseen members of families, planted in human sequence."""

import json
import os
import subprocess
import zlib
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

import stemloop
from common import STEMLOOP, data_parser, measure, read_table
from stemloop.formats.text import read_lines

FAMILIES = (
    *("5S_rRNA", "tRNA", "U5", "U6", "Hammerhead_3", "TPP", "Purine", "SAM", "Glycine", "Bacteria_small_SRP"),
    *("FMN", "IRE_I", "let-7", "SNORD14", "c-di-GMP-I", "Fluoride", "yybP-ykoY", "PyrR"),
)
MOST_PLANTED = 25
IDENTITY = 0.8  # no row that a model is built from is this like a planted one
EVALUE = 0.1  # for the whole search, in both programs


def alignments(path):
    """Each family's name, rows by name, and consensus structure."""
    name, rows, structure = "", {}, ""
    for fields in map(str.split, read_lines(path)):
        match fields:
            case ["#=GF", "ID", name]:
                rows = {}
            case ["#=GC", "SS_cons", structure]:
                yield name, rows, structure
            case [row, letters] if not row.startswith("#"):
                rows[row] = letters.upper()


def split(rows):
    """The sequences to plant, and the rows to build from. At least half of the rows stay."""
    names = sorted(rows, key=lambda name: zlib.crc32(name.encode()))
    sequences = [rows[name].replace("-", "") for name in names]
    is_near = cdist(sequences, sequences, scorer=Indel.normalized_similarity) >= IDENTITY
    planted, is_dropped = [], np.zeros(len(names), bool)
    for sequence, near in zip(sequences, is_near, strict=True):
        if len(planted) < MOST_PLANTED and (is_dropped | near).mean() <= 0.5 and sequence not in planted:
            planted.append(sequence)
            is_dropped |= near
    return planted, {name: rows[name] for name, dropped in zip(names, is_dropped, strict=True) if not dropped}


def prepare(data, bases):
    members, text = [], ""
    for name, rows, structure in alignments(data / "structure/rfam14.9_seed.sto.gz"):
        if name in FAMILIES:
            planted, kept = split(rows)
            members += [(name, sequence) for sequence in planted]
            lines = [*(f"{row} {letters}" for row, letters in kept.items()), f"#=GC SS_cons {structure}"]
            text += "\n".join(["# STOCKHOLM 1.0", f"#=GF ID {name}", *lines, "//\n"])
    Path("families.sto").write_text(text)
    (chromosome,) = stemloop.read(data / "rnaseq/airway/genome.fa.gz")
    human = chromosome.sequence.replace("N", "")
    background = (human * (bases // len(human) + 1))[-bases:]  # neither program gains from the copies
    step, genome, truth = len(background) // len(members), "", []
    for number, (name, sequence) in enumerate(members):
        genome += background[number * step : (number + 1) * step]
        truth.append((name, "+-"[number % 2], len(genome) + 1, len(genome) + len(sequence)))
        genome += sequence[::-1].translate(str.maketrans("ACGU", "UGCA")) if number % 2 else sequence
    Path("genome.fa").write_text(f">planted\n{genome}\n")
    Path("truth.json").write_text(json.dumps(truth))
    if not Path("calibrated.cm").exists():
        subprocess.run(["cmbuild", "-F", "-o", os.devnull, "families.cm", "families.sto"], check=True)
        measure("cmcalibrate", "-L", 0.1, "--cpu", 0, "families.cm")
        Path("families.cm").rename("calibrated.cm")
    return truth


def found(hits, truth):
    """The planted members that a hit of their family covers by half or more, and the number of other hits."""
    matches = [
        {
            number
            for number, (family, sign, first, last) in enumerate(truth)
            if (family, sign) == (name, strand) and min(end, last) - max(start, first) >= (last - first) / 2
        }
        for name, strand, start, end in hits
    ]
    return set().union(*matches), matches.count(set())


parser = data_parser(__doc__)
parser.add_argument("folder", type=Path, help="for its files; the calibration is kept there, as it takes minutes")
parser.add_argument("--bases", type=int, default=5_000_000)
arguments = parser.parse_args()
data = arguments.data.resolve()
arguments.folder.mkdir(parents=True, exist_ok=True)
os.chdir(arguments.folder)
truth = prepare(data, arguments.bases)
Path("library.json").write_text(json.dumps({"library": {"alignments": "families.sto", "keep_families": False}}))
measure(*STEMLOOP, "run", "--configfile", "library.json")

model = "results/library/model.safetensors"
ours, _ = measure(*STEMLOOP, "scan", "genome.fa", "--model", model, "--evalue", EVALUE, "--threads", 1, "--out", "scan")
rows = read_table(Path("scan/hits.tsv"), "name", "strand", "start", "end")
by_us, our_others = found([(row["name"], row["strand"], int(row["start"]), int(row["end"])) for row in rows], truth)
options = ["--rfam", "--cpu", 0, "-E", EVALUE / len(FAMILIES), "--tblout", "infernal.txt"]
theirs, _ = measure("cmsearch", *options, "calibrated.cm", "genome.fa")
rows = [line.split() for line in read_lines(Path("infernal.txt")) if not line.startswith("#")]
by_infernal, their_others = found([(row[2], row[9], *sorted(map(int, row[7:9]))) for row in rows], truth)

print(f"{len(truth)} members of {len(FAMILIES)} families")
print(f"cmsearch --rfam\t{theirs:.1f} s\t{len(by_infernal)} found\t{their_others} other hits")
print(f"stemloop scan\t{ours:.1f} s\t{len(by_us)} found\t{our_others} other hits")
print(f"{theirs / ours:.1f} times as fast, with {len(by_us & by_infernal) / len(by_infernal):.1%} of its true hits")
for family in FAMILIES:
    own = {number for number, member in enumerate(truth) if member[0] == family}
    print(family, len(own), len(own & by_infernal), len(own & by_us), sep="\t")
