"""Time `fold` through each interface, beside ViennaRNA's partition function, in one run."""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import RNA

import stemloop
from common import STEMLOOP, data_parser, measure
from stemloop.paths import LOOP_MODEL
from stemloop.predictors.base import Query
from stemloop.predictors.loading import load_model

TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def random_fasta(path, count, length):
    letters = np.random.default_rng(length).choice(list("ACGU"), (count, length))
    path.write_text("".join(f">r{k}\n{''.join(row)}\n" for k, row in enumerate(letters)))
    return path


ts0 = (data_parser(__doc__).parse_args().data / "structure/bprna_ts0.tsv.gz").resolve()
with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
    fold = [*STEMLOOP, "fold", "--out", "out"]
    short = random_fasta(Path("short.fa"), 1, 76)
    measure(*fold, short)  # compiles, if this is the first call
    # Whole processes go first: a child's peak memory starts from that of this one.
    Path("ts0.yaml").write_text(f"fold: {{inputs: '{ts0}'}}")
    long, many = random_fasta(Path("long.fa"), 1, 30_000), random_fasta(Path("many.fa"), 10_000, 100)
    commands = {
        "TS0, command, 1 thread, no samples": [ts0, "--threads", 1, "--samples", 0],
        "TS0, command, 1 thread": [ts0, "--threads", 1],
        "TS0, command, 2 threads": [ts0, "--threads", 2],
        "76 nt, command": [short],
        "30,000 nt, command": [long],
    }
    processes = {
        f"{label}, {method}": measure(*fold, *options, "--method", method)
        for method in ("tvae", "loop")
        for label, options in commands.items()
    }
    for threads in (1, 2):
        processes[f"10,000 RNAs of 100 nt, command, {threads} thread(s), tvae"] = measure(
            *fold, many, "--threads", threads
        )
    variants = random_fasta(Path("one.fa"), 1, 200), "--variants", "all", "--threads", 2
    processes["Every substitution of 200 nt, command, 2 threads, tvae"] = measure(*fold, *variants)
    processes["tRNA, printed, tvae"] = min(measure(*STEMLOOP, "fold", TRNA) for _ in range(3))
    processes["import numpy, numba"] = min(measure(sys.executable, "-c", "import numpy, numba") for _ in range(3))
    processes["tRNA, printed, first call"] = measure("env", "NUMBA_CACHE_DIR=nothing_compiled", *STEMLOOP, "fold", TRNA)
    processes["TS0, workflow, 2 cores, tvae"] = measure(
        *STEMLOOP, "run", "--cores", 2, "--quiet", "all", "--configfile", "ts0.yaml"
    )

sequences = [record.sequence for record in stemloop.read(ts0)]
model = load_model(LOOP_MODEL)
stemloop.fold(sequences[0])
vienna = seconds(lambda: [RNA.fold_compound(sequence).pf() for sequence in sequences])
calls = {
    "TS0, ViennaRNA's pair probabilities": vienna,
    "TS0, the loop model's pair probabilities": seconds(lambda: [model.predict(Query(s), 0, 0) for s in sequences]),
    "TS0, stemloop.fold, 1 thread, no samples, tvae": seconds(lambda: stemloop.fold(sequences, samples=0)),
}
print("what", "seconds", "peak MB", "times ViennaRNA", sep="\t")
for label, (taken, memory) in ({label: (taken, None) for label, taken in calls.items()} | processes).items():
    ratio = f"{vienna / taken:.1f}" if label.startswith("TS0") else ""
    print(label, f"{taken:.2f}", f"{memory:.0f}" if memory else "", ratio, sep="\t")
