"""What the benchmarks share."""

import argparse
import os
import subprocess
import sys
import time
import zlib
from pathlib import Path

import stemloop
from stemloop.formats.tables import find_header, table_rows
from stemloop.formats.text import read_lines

STEMLOOP = [sys.executable, "-m", "stemloop"]
TRAINING_STYLES = {
    "rfam_seed": "core",
    "bprna_tr0": "core",
    "archiveii": "complete",
    "rivas_trainseta": "complete",
    "pdb_train": "complete",
}


def data_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the data folder that docs/benchmarks.md describes")
    return parser


def held_out_parser(description):
    """For figures of accuracy, which the shipped library would flatter."""
    parser = data_parser(description)
    parser.add_argument("model", type=lambda path: str(Path(path).resolve()), help="from held_out_model.py")
    return parser


def read_table(path, *columns):
    lines = list(read_lines(path))
    header = find_header(lines, {name: [name] for name in columns}, columns[0])
    return [row for _, row in table_rows(lines, header)]


def training_ids(folder):
    """(set, id) of the rows that resemble no test RNA."""
    return {(row["set"], row["id"]) for row in read_table(folder / "filtered_train_ids.tsv.gz", "set", "id")}


def more_probing(folder, part):
    """The rows of probing_more that are to "fit" on, or else the "held" half. An RNA's profiles stay together."""
    rows = read_table(folder / "probing_more.tsv.gz", "id", "reagent", "sequence", "structure", "reactivity")
    is_fitted = [row["reagent"] != "1M7" and zlib.crc32(row["sequence"].encode()) % 2 == 0 for row in rows]
    return [row for row, fitted in zip(rows, is_fitted, strict=True) if fitted == (part == "fit")]


def write_table(path, rows):
    path.write_text("".join("\t".join(cells) + "\n" for cells in [rows[0], *(row.values() for row in rows)]))


def measure(*command):
    """Seconds and peak memory in MB of a whole process."""
    start = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def simulate_library(pairs, genes):
    """Write about that many read pairs, with a two-fold GC bias, and return the keys of `bias` that name the files."""
    simulate = [*STEMLOOP, "simulate", "--out", "reads", "--genes", genes, "--gc", 2, "--coverage"]
    measure(*simulate, 1)
    measure(*simulate, 200 * pairs / sum(len(rna.sequence) for rna in stemloop.read("reads/transcripts.fa")))
    return {"samples": "reads/samples.tsv", "genome": "reads/genome.fa", "annotation": "reads/genes.gtf"}


def read_batches(library, fragments, rng):
    """A simulated library's reads, as if from FASTQ."""
    from stemloop.bias.kmers import NO_READS, Reads

    for batch in library.reads(fragments, rng):
        yield (*map(Reads.of_rows, batch), NO_READS)[:2]
