import csv
import gzip
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import yaml
from hypothesis import strategies

from stemloop.bias.simulation import Protocol, Rna, SimulatedLibrary

REPOSITORY = Path(__file__).resolve().parents[1]
TRNA = "GCGGAUUUAGCUCAGUUGGGAGAGCGCCAGACUGAAGAUCUGGAGGUCCUGUGUUCGAUCCACAGAAUUCGCACCA"
CLOVERLEAF = "(((((((..((((........)))).(((((.......))))).....(((((.......))))))))))))...."
CANONICAL = {"AU", "UA", "CG", "GC", "GU", "UG"}


def random_rna(length, seed, letters="ACGU"):
    return "".join(np.random.default_rng(seed).choice(list(letters), length))


def pair_set(partners):
    return {(i, int(j)) for i, j in enumerate(partners) if j > i}


def as_table(pairs, length):
    partners = np.full(length, -1, np.int32)
    for i, j in pairs:
        partners[i], partners[j] = j, i
    return partners


def crosses(pairs):
    return any(i < k < j < m for i, j in pairs for k, m in pairs)


def nested_structures(length, allowed):
    """Every set of pairs without a crossing, by brute force."""

    @cache
    def within(start, stop):
        if start >= stop:
            return [()]
        found = list(within(start + 1, stop))
        for j in range(start + 1, stop):
            if allowed(start, j):
                found += [((start, j), *inner, *rest) for inner in within(start + 1, j) for rest in within(j + 1, stop)]
        return found

    return within(0, length)


@strategies.composite
def pair_tables(draw, max_length=30):
    """Any matching, pseudoknots included."""
    order = draw(strategies.permutations(range(draw(strategies.integers(1, max_length)))))
    count = draw(strategies.integers(0, len(order) // 2))
    return as_table(zip(order[:count], order[count : 2 * count], strict=True), len(order))


def rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="", encoding="utf-8") as handle:
        return list(csv.DictReader(handle, delimiter="\t"))


def stemloop_command(*arguments, cwd=None):
    command = [sys.executable, "-m", "stemloop", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def run_workflow(folder, config, *options, succeeds=True):
    """Run `stemloop run` in a folder, and return what it printed."""
    (folder / "my.yaml").write_text(yaml.safe_dump(config))
    done = stemloop_command("run", "--verbose", *options, "--configfile", "my.yaml", cwd=folder)
    assert (done.returncode == 0) == succeeds, done.stderr
    return done.stdout + done.stderr


def reverse_complement(sequence):
    return sequence[::-1].translate(str.maketrans("ACGT", "TGCA"))


def naive_counts(transcript, reads, k, strand):
    seen = Counter(read[p : p + k] for read in reads for p in range(len(read) - k + 1))
    counts = []
    for kmer in (transcript[p : p + k] for p in range(len(transcript) - k + 1)):
        forms = {"forward": {kmer}, "reverse": {reverse_complement(kmer)}, "both": {kmer, reverse_complement(kmer)}}
        counts.append(0 if "N" in kmer else sum(seen[form] for form in forms[strand]))
    return counts


def rules_run(output):
    return set(re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):", output, re.MULTILINE)) - {"all"}


def simulate_reads(sequences, rng, abundances=1.0, **protocol):
    """Each fragment's one or two reads."""
    library = SimulatedLibrary([*map(Rna, sequences)], Protocol(**protocol))
    batches = library.reads(library.draw(np.asarray(abundances), rng), rng)
    return [tuple(read.tobytes().decode() for read in own) for batch in batches for own in zip(*batch, strict=True)]
