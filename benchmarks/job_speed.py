"""Each job through each of its interfaces, on simulated inputs that nothing was tuned on.

`small` shows the fixed cost. `large` is ten times `usual`, which shows how time and memory grow.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

import stemloop
from common import STEMLOOP, measure, simulate_library
from stemloop.paths import ROOT

# RNAs, bases of a genome, reads or read pairs in a usual input
USUAL = {
    "fold": 300,
    "evaluate": 300,
    "annotate": 100,
    "curate": 1000,
    "embed": 300,
    "tasks": 300,
    "predict": 1000,
    "model3d": 2,
}
USUAL |= {"scan": 100_000, "consensus": 100, "library": 300}
USUAL |= {"pretrain": 1000, "train": 200, "fit_loop": 200, "count": 500_000, "bias": 50_000}
SMALL = dict.fromkeys(("fold", "evaluate", "embed", "model3d", "annotate", "predict"), 1) | {"bias": 5000}
SMALL |= {"scan": 10_000, "consensus": 10}
COMMANDS = {"fold", "evaluate", "embed", "model3d", "scan", "consensus"}
VIENNA = "import RNA, stemloop; [RNA.fold_compound(rna.sequence).pf() for rna in stemloop.read('rnas.tsv')]"


def write_rnas(count, seed):
    """Families of ten RNAs of 60 to 200 nt, with their founder's structure and a label."""
    rng = np.random.default_rng(seed)
    founders = ["".join(rng.choice([*"ACGU"], rng.integers(60, 200))) for _ in range(-(-count // 10))]
    lines = ["id\tfamily\tlabel\tsequence\tstructure"]
    for family, founder in enumerate(stemloop.fold(founders, method="loop", samples=0)):
        for member in range(10):
            changes = (rng.random(len(founder.sequence)) < 0.25) & (np.array([*founder.structure]) == ".")
            bases = np.where(changes, rng.choice([*"ACGU"], len(changes)), [*founder.sequence])
            lines.append(
                f"r{family}.{member}\tf{family}\t{(family + member // 9) % 2}\t{''.join(bases)}\t{founder.structure}"
            )
    Path("rnas.tsv").write_text("\n".join(lines[: count + 1]))


def write_genome(length, seed):
    """Random bases, with one of the example's RNAs in every 10,000."""
    rng, known = np.random.default_rng(seed), stemloop.read(ROOT / "resources/example/rnas.fasta")
    pieces = ("".join(rng.choice([*"ACGU"], 9900)) + known[k % len(known)].sequence for k in range(length // 10_000))
    Path("rnas.tsv").write_text(f"id\tsequence\ngenome\t{''.join(pieces)}\n")


def workflow(section, keys):
    Path("config.json").write_text(json.dumps({section: keys}))
    return [*STEMLOOP, "run", "--cores", 1, "--quiet", "all", "--forceall", "--configfile", "config.json"]


def interfaces(job, count):
    """Each interface's name and command. Everything runs on one core."""
    if job == "count":
        genome = ROOT / "resources/example/genome.fa"
        rng, text = np.random.default_rng(1), "".join(stemloop.read(genome)[0].sequence).replace("U", "T")
        reads = (text[start : start + 100] for start in rng.integers(len(text) - 100, size=count, dtype=np.int32))
        with Path("reads.fq").open("w") as file:  # streamed, as a child's peak memory starts from this process's
            file.writelines(f"@r\n{read}\n+\n{'I' * 100}\n" for read in reads)
        yield (
            "command",
            [*STEMLOOP, "count", "--transcripts", genome, "--reads", "reads.fq", "-o", "c.tsv", "--threads", 1],
        )
        yield "peer", ["jellyfish", "count", "-m", 50, "-s", "1M", "-C", "--if", genome, "-o", "c.jf", "reads.fq"]
        return
    if job == "bias":
        yield "workflow", workflow(job, simulate_library(count, genes=30) | {"target_count": 3})
        return
    if job == "predict":
        write_rnas(100, 0)
        measure(*workflow("tasks", {"t": {"train": "rnas.tsv"}}))
    (write_genome if job == "scan" else write_rnas)(count, count)
    if job == "predict":
        yield "command", [*STEMLOOP, "predict", "results/tasks/t", "rnas.tsv", "-o", "p.tsv", "--threads", 1]
        return
    if job in COMMANDS:
        yield "command", [*STEMLOOP, job, "rnas.tsv", "--out", job, "--threads", 1]
    if job in ("fold", "embed", "scan"):
        yield "Python", [sys.executable, "-c", f"import stemloop; stemloop.{job}(stemloop.read('rnas.tsv'))"]
    if job == "consensus":
        sets = "(rnas[k : k + 10] for k in range(0, len(rnas), 10))"
        code = f"import stemloop; rnas = stemloop.read('rnas.tsv'); [*map(stemloop.consensus, {sets})]"
        yield "Python", [sys.executable, "-c", code]
    sections = {"evaluate": {"references": "rnas.tsv"}, "tasks": {"t": {"train": "rnas.tsv"}}}
    sections |= {"library": {"structures": "rnas.tsv"}}
    sections |= {name: {"data": "rnas.tsv", "steps": 20} for name in ("pretrain", "train", "fit_loop")}
    yield "workflow", workflow(job, sections.get(job, {"inputs": "rnas.tsv"}))
    if job == "fold":
        yield "peer", [sys.executable, "-c", VIENNA]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--jobs", nargs="+", choices=USUAL, default=USUAL)
parser.add_argument("--sizes", nargs="+", choices=("small", "usual", "large"), default=["small", "usual", "large"])
arguments = parser.parse_args()
os.environ["OMP_NUM_THREADS"] = "1"
print("`stemloop --help`: {:.2f} s, {:.0f} MB\n".format(*min(measure(*STEMLOOP, "--help") for _ in range(3))))
print("| Job | Interface | " + " | ".join(f"{size}: s (MB)" for size in arguments.sizes) + " |")
for job in arguments.jobs:
    counts = {"small": SMALL.get(job, 100), "usual": USUAL[job], "large": 10 * USUAL[job]}
    cells = {}
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            for interface, command in interfaces(job, counts[size]):
                cells.setdefault(interface, []).append("{:.1f} ({:.0f})".format(*measure(*command)))
            os.chdir(ROOT)
    sizes = ", ".join(f"{counts[size]:,}" for size in arguments.sizes)
    for interface, row in cells.items():
        print(f"| `{job}` ({sizes}) | {interface} | {' | '.join(row)} |", flush=True)
