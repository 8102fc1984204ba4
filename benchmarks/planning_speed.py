"""How long a dry run takes with 500 samples, and with 2,000 shards."""

import json
import os
import tempfile
from pathlib import Path

from common import STEMLOOP, measure
from stemloop.paths import ROOT

EXAMPLE = ROOT / "resources/example"


def workflow(config, *options):
    Path("config.json").write_text(json.dumps(config))
    return measure(*STEMLOOP, "run", *options, "--configfile", "config.json")


with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    lines = ["sample\tfq1\tfq2"]
    for sample in range(500):
        for mate in (1, 2):
            Path(f"s{sample}_{mate}.fastq.gz").write_bytes((EXAMPLE / f"biased_R{mate}.fastq.gz").read_bytes())
        lines.append(f"s{sample}\ts{sample}_1.fastq.gz\ts{sample}_2.fastq.gz")
    Path("samples.tsv").write_text("\n".join(lines))
    bias = {"samples": "samples.tsv", "genome": str(EXAMPLE / "genome.fa"), "annotation": str(EXAMPLE / "genes.gtf")}
    print("500 samples: {:.1f} s, {:.0f} MB".format(*workflow({"bias": bias}, "-n")))

    Path("rnas.fa").write_text("".join(f">r{k}\n{'ACGU' * 25}\n" for k in range(2000)))
    for section in ("annotate", "fold"):
        config = {section: {"inputs": "rnas.fa", "shard_bases": 100}}
        workflow(config, "--quiet", "all", "--until", f"{section}_split")
        assert len(list(Path(f"results/work/{section}/shards").glob("[0-9]*"))) == 2000
        print("2,000 shards of {}: {:.1f} s, {:.0f} MB".format(section, *workflow(config, "-n")))
