"""Time and memory of our steps of `bias` on a reference of 200,000 transcripts: copies of those of human chromosome 19.

Only the first copy is folded and given to salmon. Every other step sees the whole reference.
"""

import json
import math
import os
import sys
import tempfile
from pathlib import Path

from common import data_parser, measure
from stemloop.formats.reference import read_reference
from stemloop.runtime.stored import restore, store

TRANSCRIPTS = 200_000
CALL = "import json, sys; from stemloop.runtime.parallel import set_up_process; set_up_process();"
CALL += "from stemloop.runtime.steps import call; call(sys.argv[1], json.loads(sys.argv[2]))"


def step(function, **given):
    seconds, megabytes = measure(sys.executable, "-c", CALL, function, json.dumps(given | {"threads": 1}))
    print(f"{function}\t{seconds:.0f} s\t{megabytes:.0f} MB", flush=True)


source = (data_parser(__doc__).parse_args().data / "rnaseq/encode_chr19").resolve()
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    entries = list(read_reference(source / "cdna.fa.gz"))
    copies = math.ceil(TRANSCRIPTS / len(entries))
    with Path("all.fa").open("w") as file:
        for copy in range(copies):
            file.writelines(f">{'c' * copy}{header}\n{sequence}\n" for _, header, sequence in entries)
    bases = sum(len(sequence) for _, _, sequence in entries)
    print(f"{copies} copies: {copies * len(entries):,} transcripts, {copies * bases:,} bases")
    step("bias.reference:prepare_reference", reference="one", transcripts=str(source / "cdna.fa.gz"))
    step("bias.reference:prepare_reference", reference="all", transcripts="all.fa")
    step("jobs.bias.quantifying:fold_shard", reference="one", energies="energies", shard=0, shards=1)
    store(restore(Path("energies"), list) * copies, Path("energies"))
    step("jobs.bias.quantifying:join_shards", reference="all", shards=["energies"], transcriptome="packed")
    Path("lane").mkdir()
    for mate in (1, 2):
        Path(f"lane/R{mate}.fastq.gz").symlink_to(source / f"ENCSR653DFZ_rep1_R{mate}.fastq.gz")
    step("jobs.bias.mapping:build_salmon_index", reference="one", salmon_index="index", k=50, extra=[])
    reads = {"lanes": ["lane"], "mapped": "mapped"}
    step("jobs.bias.mapping:salmon", **reads, salmon_index="index", qc="qc", sample="x", fragment_length=200, extra=[])
    files = {"reference": "all", "transcriptome": "packed", "placed": "placed"}
    step("jobs.bias.quantifying:place_sample", **reads, **files, options={"k": 50, "fragment_length": 200, "seed": 0})
    step("jobs.bias.quantifying:quantify_sample", **files, mapped="mapped", quant="quant", abundance="out", seed=0)
