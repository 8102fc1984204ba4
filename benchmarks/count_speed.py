"""`stemloop count` beside `jellyfish count --if`, with two threads each, and beside `gzip -dc` of the same reads."""

import gzip
import shlex
import tempfile
from pathlib import Path

from common import STEMLOOP, data_parser, measure

folder = data_parser(__doc__).parse_args().data / "rnaseq"
# Real files, repeated to the size of a lane: in one nearly every read is on a target, and in the other few are.
CASES = {
    "on target": (folder / "deep/transcripts.fa.gz", folder / "deep/SRR446027_R1.fastq.gz", 5),
    "off target": (folder / "airway/transcripts.fa.gz", folder / "airway/SRR1039508_R1.fastq.gz", 20),
}

print("reads", "millions", "stemloop s", "peak MB", "jellyfish s", "ratio", "gzip -dc s", sep="\t")
with tempfile.TemporaryDirectory() as name:
    targets, reads, out = Path(name, "targets.fa"), Path(name, "reads.fq.gz"), Path(name, "out")
    for label, (transcripts, source, count) in CASES.items():
        targets.write_text(">".join(gzip.decompress(transcripts.read_bytes()).decode().split(">")[: count + 1]))
        each = gzip.decompress(source.read_bytes()).count(b"\n") // 4
        ours = [
            *STEMLOOP,
            "count",
            "--transcripts",
            targets,
            "--strand",
            "both",
            "--threads",
            2,
            "--out",
            out,
            "--reads",
        ]
        measure(*ours, source)
        for size in (1e6, 1e7):
            with reads.open("wb") as file:
                file.writelines([source.read_bytes()] * round(size / each))
            seconds, memory = measure(*ours, reads)
            peer = [
                "jellyfish",
                "count",
                "-C",
                "-m50",
                "-s1M",
                "-t2",
                "--if",
                str(targets),
                "-o",
                f"{out}.jf",
                "/dev/stdin",
            ]
            theirs, _ = measure("sh", "-c", f"gzip -dc {shlex.quote(str(reads))} | {shlex.join(peer)}")
            print(
                label,
                size / 1e6,
                f"{seconds:.1f}",
                f"{memory:.0f}",
                f"{theirs:.1f}",
                f"{theirs / seconds:.1f}",
                f"{measure('gzip', '-dc', reads)[0]:.1f}",
                sep="\t",
                flush=True,
            )
