"""`stemloop simulate`: reads with known bias, with all that the `bias` section needs to analyse them."""

import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from isal import igzip

from stemloop.bias.simulation import Protocol, random_genome, simulate_reads
from stemloop.formats.reference import read_reference
from stemloop.paths import RUN_RECORD
from stemloop.runtime.options import part
from stemloop.runtime.provenance import write_run_record
from stemloop.runtime.staging import staged_results


@dataclass(frozen=True, kw_only=True)
class SimulateOptions(Protocol):
    transcripts: str | None
    genes: int
    seed: int


def _fasta(name: str, sequence: str) -> str:
    return f">{name}\n{textwrap.fill(sequence, 80)}\n"


def _made_up_reference(genes: int, rng: np.random.Generator) -> tuple[list[str], dict[str, str]]:
    genome, models, sequences = random_genome(genes, rng)
    exons = [
        f"{t.contig}\tstemloop\texon\t{start + 1}\t{stop}\t.\t{t.strand}\t.\t"
        f'gene_id "{t.gene}"; transcript_id "{t.id}";\n'
        for t in models
        for start, stop in t.exons
    ]
    transcripts = [_fasta(f"{t.id} gene:{t.gene}", sequence) for t, sequence in zip(models, sequences, strict=True)]
    return sequences, {
        "genome.fa": _fasta("chr1", genome),
        "genes.gtf": "".join(exons),
        "transcripts.fa": "".join(transcripts),
    }


def simulate_files(options: SimulateOptions, out: Path) -> int:
    """Write the files, and return the number of fragments."""
    rng = np.random.default_rng(options.seed)
    sources = [Path(options.transcripts)] if options.transcripts else []
    texts: dict[str, str] = {}
    if sources:
        sequences = [sequence for _, _, sequence in read_reference(sources[0])]
    else:
        sequences, texts = _made_up_reference(options.genes, rng)
    protocol = part(Protocol, options)
    reads = [f"reads_R{mate + 1}.fastq.gz" for mate in range(1 + protocol.paired)]
    texts["samples.tsv"] = "sample\tfq1\tfq2\n" + "\t".join(["simulated", *reads]) + "\n"
    with staged_results("simulate", out, {*texts, *reads}, sources) as scratch:
        fragments = simulate_reads(sequences, protocol, rng)
        for name, text in texts.items():
            (scratch / name).write_text(text)
        for mate, name in enumerate(reads):
            lines = (f"@r{k}\n{pair[mate]}\n+\n{'I' * protocol.read_length}\n" for k, pair in enumerate(fragments, 1))
            (scratch / name).write_bytes(igzip.compress("".join(lines).encode(), 2, mtime=0))
        write_run_record(scratch / RUN_RECORD, "simulate", options, ["numpy"])
    return len(fragments)
