"""Where the time of `bias` goes, on simulated read pairs with 20 targets and otherwise default settings."""

import argparse
import json
import os
import re
import tempfile
from collections import Counter
from pathlib import Path

from common import STEMLOOP, measure, simulate_library

TRIMMING_AND_ALIGNMENT = {"cutadapt", "trimmomatic", "build_aligner_index", "align", "merge_lanes"}
OTHER_PROGRAMS = {"fastqc", "rseqc", "multiqc"}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--pairs", type=int, default=5_000_000)
parser.add_argument("--out", type=Path, help="a folder to keep the reads and results in")
arguments = parser.parse_args()
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(arguments.out or scratch)
    files = simulate_library(arguments.pairs, genes=300)
    Path("config.json").write_text(json.dumps({"bias": files | {"target_count": 20}}))
    # On one core no two jobs overlap, so their times add up.
    whole = measure(*STEMLOOP, "run", "--cores", 1, "--quiet", "all", "--configfile", "config.json")
    seconds = Counter()
    for log in Path("results/logs/bias").rglob("*.log"):
        for step, taken in re.findall(r"(?m):(\w+) took ([\d.]+) s$", log.read_text(errors="replace")):
            seconds[step] += float(taken)
print("the workflow: {:.0f} s, {:.0f} MB".format(*whole))
groups = {"trimming and alignment": TRIMMING_AND_ALIGNMENT, "other programs": OTHER_PROGRAMS}
for name, steps in (groups | {"our own steps": seconds.keys() - TRIMMING_AND_ALIGNMENT - OTHER_PROGRAMS}).items():
    parts = ", ".join(f"{step} {taken:.0f}" for step, taken in seconds.most_common() if step in steps)
    print(f"{name}: {sum(seconds[step] for step in steps):.0f} s ({parts})")
