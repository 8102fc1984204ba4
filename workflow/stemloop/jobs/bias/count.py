"""`stemloop count`: every k-mer of some transcripts, counted in reads."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from stemloop.bias.fastq import read_fastq
from stemloop.bias.kmers import Counts, KmerIndex, build_index, count_kmers, stranded_counts
from stemloop.formats.reference import read_reference
from stemloop.formats.tables import text_cell
from stemloop.runtime.errors import InputError
from stemloop.runtime.staging import staged_file

log = logging.getLogger(__name__)

MAX_BASES = 500_000_000  # both strands must fit 32-bit places


def _count_lanes(index: KmerIndex, lanes: Sequence[Sequence[Path]], threads: int) -> tuple[Counts, int, int]:
    """The counts, the number of reads, and the number shorter than k."""
    counts, total, short = np.zeros(len(index.text), np.int64), 0, 0
    for lane in lanes:
        for reads, mates in read_fastq(lane, threads):
            count_kmers(index, reads, mates, True, counts)
            for group in (reads, mates):
                total += len(group.starts)
                short += int(np.count_nonzero(group.stops - group.starts < index.k))
    return counts, total, short


def count_files(
    transcripts: Path, reads: Sequence[Path], mates: Sequence[Path], strand: str, k: int, out: Path, threads: int
) -> str:
    """Write the table, and return a line that sums the run up."""
    if mates and len(mates) != len(reads):
        raise InputError(f"--reads names {len(reads)} file(s) but --mates names {len(mates)}")
    with staged_file(out, [transcripts, *reads, *mates]) as scratch:
        names, _, sequences = zip(*read_reference(transcripts), strict=True)
        if sum(map(len, sequences)) > MAX_BASES:
            raise InputError(f"{transcripts}: it has over {MAX_BASES:,} bases; give transcripts, not a genome")
        if too_short := [name for name, sequence in zip(names, sequences, strict=True) if len(sequence) < k]:
            log.warning("%d transcript(s) are shorter than k and have no row, such as %r", len(too_short), too_short[0])
        index = build_index(sequences, k)
        lanes = [*zip(reads, mates, strict=True)] if mates else [(file,) for file in reads]
        workers = min(threads, len(lanes))
        with ThreadPoolExecutor(workers) as pool:
            parts = pool.map(
                lambda first: _count_lanes(index, lanes[first::workers], threads // workers), range(workers)
            )
            counts, total, short = (np.sum(column, axis=0) for column in zip(*parts, strict=True))
        if short == total:
            cause = f"all {total:,} reads are shorter than k = {k}" if total else "there are no reads"
            raise InputError(f"{', '.join(map(str, reads))}: {cause}")
        with scratch.open("w", encoding="utf-8") as table:
            table.write("transcript\tposition\tkmer\tcount\n")
            for number, (name, sequence) in enumerate(zip(map(text_cell, names), sequences, strict=True)):
                along = stranded_counts(index, counts, number, strand).tolist()
                table.write("".join([f"{name}\t{p + 1}\t{sequence[p : p + k]}\t{n}\n" for p, n in enumerate(along)]))
    return f"Counted {k}-mers in {total:,} reads, of which {short:,} were shorter than k: {out}"
