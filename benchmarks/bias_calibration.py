"""False-positive rates and power of the tests of one target, on simulated reads of one transcript at a time."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from common import read_batches
from stemloop.bias.coverage import sample_coverage, transcript_target
from stemloop.bias.fragment_model import FragmentModel
from stemloop.bias.library import describe_library, length_quantiles, tally_reads
from stemloop.bias.panel import choose_panel
from stemloop.bias.paper import compare_distributions
from stemloop.bias.random_genome import random_sequence
from stemloop.bias.simulation import Protocol, Rna, SimulatedLibrary
from stemloop.bias.verdicts import judge_targets
from stemloop.formats.annotation import transcript_from_header
from stemloop.formats.reference import read_reference

SINGLE = Protocol(paired=False, strandedness="unstranded")
SCENARIOS = {
    "no bias, paired": Protocol(),
    "no bias, single-end": SINGLE,
    "no bias, 20x": Protocol(coverage=20),
    "no bias, 1000x": Protocol(coverage=1000),
    "GC 2-fold, paired": Protocol(gc=2),
    "GC 2-fold, single-end": replace(SINGLE, gc=2),
    "GC 1.5-fold, paired": Protocol(gc=1.5),
    "half are duplicates": Protocol(duplicates=0.5),
    "structure 0.5-fold": Protocol(structure=0.5),
    "3' 2-fold": Protocol(three_prime=2),
}


def one_run(panel, target, rna, protocol, rng):
    simulated = SimulatedLibrary([rna], protocol)
    batches = read_batches(simulated, simulated.draw(np.ones(1), rng), rng)
    library = describe_library(panel, tally_reads(panel, batches, overlap_once=True), "auto", 200)
    (coverage,) = sample_coverage(panel, library, [target], True)
    tests = judge_targets([coverage], FragmentModel(length_quantiles(library.fragment_lengths)), 50, 0.05)[0].set_index(
        "factor"
    )
    paper = compare_distributions(coverage, "gc")[1]
    rejected = (tests["p"] < 0.05).to_dict() | {"K-S": paper["ks_p"] < 0.05, "paper's K-S": paper["paper_ks_p"] < 0.05}
    gc = tests.loc["gc"]
    return rejected | {"GC fold": gc["fold"], "GC interval covers": gc["low"] <= protocol.gc <= gc["high"]}


def calibrate(sequences, scenarios, seed):
    rng, rows = np.random.default_rng(seed), []
    for sequence in sequences:
        models = [transcript_from_header("t", len(sequence))]
        panel = choose_panel(models, [sequence], np.ones(1), names=["t"], target_count=1, model_genes=0, k=50)
        target, rna = transcript_target(panel, 0, True), Rna(sequence)
        rows += [
            {"scenario": name} | one_run(panel, target, rna, protocol, rng) for name, protocol in scenarios.items()
        ]
    return pd.DataFrame(rows).groupby("scenario", sort=False).mean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--transcripts", type=Path, help="a FASTA to take transcripts of 1,200 to 3,000 nt from; else random ones"
    )
    parser.add_argument("--runs", type=int, default=400)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    if arguments.transcripts:
        pool = [sequence for _, _, sequence in read_reference(arguments.transcripts) if 1200 <= len(sequence) <= 3000]
        sequences = [pool[k] for k in rng.choice(len(pool), arguments.runs, replace=False)]
    else:
        sequences = [random_sequence(1500, rng) for _ in range(arguments.runs)]
    print(calibrate(sequences, SCENARIOS, arguments.seed).round(3).to_string())
