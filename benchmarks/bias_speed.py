"""Where the time of `bias` goes on one sample of simulated human read pairs, beside salmon with its bias flags."""

import json
import os
import re
import tempfile
from collections import Counter
from pathlib import Path

from common import STEMLOOP, data_parser, measure
from stemloop.formats.reference import read_reference

GROUPS = {
    "trimming and alignment": {"cutadapt", "trimmomatic", "build_aligner_index", "align", "merge_lanes"},
    "other programs": {"fastqc", "rseqc", "multiqc", "salmon", "build_salmon_index"},
    "ours, once a project": {
        "prepare_reference",
        "fold_shard",
        "join_shards",
        "make_panel",
        "make_targets",
        "preflight",
    }
    | {
        "cluster_targets",
        "cluster_all_genes",
        "gather",
        "compare_samples",
        "write_matrices",
        "write_report",
        "write_index",
    },
}

parser = data_parser(__doc__)
parser.add_argument("--pairs", type=int, default=5_000_000)
parser.add_argument("--config", type=json.loads, default={}, help="further keys of the section, as JSON")
parser.add_argument("--out", type=Path, help="a folder to keep the reads and results in")
arguments = parser.parse_args()
cdna = (arguments.data / "rnaseq/encode_chr19/cdna.fa.gz").resolve()
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(arguments.out or scratch)
    coverage = 200 * arguments.pairs / sum(len(sequence) for _, _, sequence in read_reference(cdna))
    bias = ["--gc", 2, "--hexamer", 3, "--abundance-spread", 8, "--coverage", coverage]
    if not Path("reads").exists():
        measure(*STEMLOOP, "simulate", "--out", "reads", "--transcripts", cdna, *bias)
    section = {"samples": "reads/samples.tsv", "transcripts": str(cdna)} | arguments.config
    Path("config.json").write_text(json.dumps({"bias": section}))
    # On one core no two jobs overlap, so their times add up.
    whole = measure(*STEMLOOP, "run", "--cores", 1, "--configfile", "config.json")
    flags = ["--seqBias", "--gcBias", "--posBias", "-q", "-p", 1, "-l", "A", "-i", "results/work/bias/salmon_index"]
    reads = ["-1", "reads/reads_R1.fastq.gz", "-2", "reads/reads_R2.fastq.gz"]
    theirs, _ = measure("salmon", "--no-version-check", "quant", *flags, *reads, "-o", "salmon")
    seconds = Counter()
    for log in Path("results/logs/bias").rglob("*.log"):
        for step, taken in re.findall(r"(?m):(\w+) took ([\d.]+) s$", log.read_text(errors="replace")):
            seconds[step] += float(taken)
print("the workflow: {:.0f} s, {:.0f} MB".format(*whole))
for name, steps in (GROUPS | {"ours, for each sample": seconds.keys() - set().union(*GROUPS.values())}).items():
    parts = ", ".join(f"{step} {taken:.0f}" for step, taken in seconds.most_common() if step in steps)
    print(f"{name}: {sum(seconds[step] for step in steps):.0f} s ({parts})")
print(f"salmon with its flags: {theirs:.0f} s")
