"""`stemloop simulate`: reads with known bias, with all that the `bias` section needs to analyse them."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from isal import igzip

from stemloop.bias.kmers import Bytes
from stemloop.bias.random_genome import random_genome
from stemloop.bias.simulation import Protocol, Rna, SimulatedLibrary
from stemloop.formats.annotation import Transcript, transcript_from_header
from stemloop.formats.frames import write_frame
from stemloop.formats.reference import read_reference
from stemloop.paths import RUN_RECORD
from stemloop.runtime.options import part
from stemloop.runtime.provenance import write_run_record
from stemloop.runtime.staging import staged_results

_LINE = 80


@dataclass(frozen=True, kw_only=True)
class SimulateOptions(Protocol):
    transcripts: str | None
    genes: int
    isoforms: int
    abundance_spread: float
    batches: int
    replicates: int
    seed: int


def _fasta(name: str, sequence: str) -> str:
    return f">{name}\n" + "".join(sequence[start : start + _LINE] + "\n" for start in range(0, len(sequence), _LINE))


def _reference(
    options: SimulateOptions, rng: np.random.Generator
) -> tuple[list[Transcript], list[str], dict[str, str]]:
    """The transcripts' models and sequences, and the files of a made-up reference."""
    if options.transcripts:
        entries = list(read_reference(Path(options.transcripts)))
        models = [transcript_from_header(header, len(sequence)) for _, header, sequence in entries]
        return models, [sequence for _, _, sequence in entries], {}
    genome, models, sequences = random_genome(options.genes, options.isoforms, rng)
    exons = [
        f"{t.contig}\tstemloop\texon\t{start + 1}\t{stop}\t.\t{t.strand}\t.\t"
        f'gene_id "{t.gene}"; transcript_id "{t.id}";\n'
        for t in models
        for start, stop in t.exons
    ]
    transcripts = [_fasta(f"{t.id} gene:{t.gene}", sequence) for t, sequence in zip(models, sequences, strict=True)]
    texts = {"genome.fa": _fasta("chr1", genome), "genes.gtf": "".join(exons), "transcripts.fa": "".join(transcripts)}
    return models, sequences, texts


def write_fastq(paths: Sequence[Path], batches: Iterable[list[Bytes]]) -> None:
    done = 0
    with ExitStack() as stack:
        files = [stack.enter_context(igzip.IGzipFile(path, "wb", 2, mtime=0)) for path in paths]
        for batch in batches:
            count, length = batch[0].shape
            records = np.tile(
                np.frombuffer(f"@r{0:010}\n{'N' * length}\n+\n{'I' * length}\n".encode(), np.uint8), (count, 1)
            )
            records[:, 2:12] = ord("0") + (done + 1 + np.arange(count))[:, None] // 10 ** np.arange(9, -1, -1) % 10
            for file, reads in zip(files, batch, strict=True):
                records[:, 13 : 13 + length] = reads
                file.write(records.tobytes())
            done += count


def _sample_sheet(options: SimulateOptions) -> pd.DataFrame:
    rows, is_alone = [], options.batches == options.replicates == 1
    for batch, replicate in product(range(1, options.batches + 1), range(1, options.replicates + 1)):
        name = "simulated" if is_alone else f"batch{batch}_{replicate}"
        files = [f"{'reads' if is_alone else name}_R{mate}.fastq.gz" for mate in (1, 2)]
        rows.append((name, files[0], files[1] * options.paired, f"batch{batch}"))
    return pd.DataFrame(rows, columns=["sample", "fq1", "fq2", "batch"])


def simulate_files(options: SimulateOptions, out: Path) -> int:
    """Write the files, and return the number of fragments."""
    rng, sheet = np.random.default_rng(options.seed), _sample_sheet(options)
    models, sequences, texts = _reference(options, rng)
    rnas, abundances = [*map(Rna, sequences)], options.abundance_spread ** rng.normal(size=len(models))
    truth = pd.DataFrame([(t.id, t.gene, t.length) for t in models], columns=["transcript", "gene", "length"])
    truth["tpm"], truths = 1e6 * abundances / abundances.sum(), {}
    names = {*texts, *sheet["fq1"], *sheet["fq2"], "samples.tsv", "truth.tsv"} - {""}
    with staged_results("simulate", out, names, [Path(options.transcripts)] if options.transcripts else []) as scratch:
        strengths = np.linspace(1, 0, options.batches)
        for strength, (_, samples) in zip(strengths, sheet.groupby("batch", sort=False), strict=True):
            library = SimulatedLibrary(rnas, part(Protocol, options).weakened(strength))
            for name, *files, _ in samples.itertuples(index=False):
                fragments = library.draw(abundances, rng)
                write_fastq([scratch / file for file in files if file], library.reads(fragments, rng))
                counts = np.bincount(fragments[0], minlength=len(models))
                truths[name] = truth.assign(effective_length=library.effective_lengths, fragments=counts)
        for name, text in texts.items():
            (scratch / name).write_text(text)
        write_frame(sheet, scratch / "samples.tsv")
        write_frame(pd.concat(truths, names=["sample"]).reset_index(level=0), scratch / "truth.tsv")
        write_run_record(scratch / RUN_RECORD, "simulate", options, ["numpy"])
    return sum(own["fragments"].sum() for own in truths.values())
