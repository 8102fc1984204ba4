"""Reading a sample's BAM: what aligned where, and the reads themselves."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

import pysam

from stemloop.bias.kmers import Reads

# Bits of the SAM flag.
_PAIRED = 0x1
_UNMAPPED = 0x4
_MATE_UNMAPPED = 0x8
_SECOND = 0x80  # the second read of its pair
_DUPLICATE = 0x400
_NOT_PRIMARY = 0x900  # secondary or supplementary
_BATCH = 100_000  # fragments
_READS_SAMPLED = 200_000


def _is_multimapper(read: pysam.AlignedSegment) -> bool:
    return read.get_tag("NH") != 1 if read.has_tag("NH") else read.mapping_quality == 0


def multimapper_share(bams: Sequence[Path]) -> float:
    """Among the first aligned reads of each BAM. Before sorting, those are as good as a random draw."""
    tally = Counter[bool]()
    for bam in bams:
        with pysam.AlignmentFile(str(bam)) as file:
            aligned = (read for read in file.fetch(until_eof=True) if not read.flag & (_NOT_PRIMARY | _UNMAPPED))
            tally.update(map(_is_multimapper, islice(aligned, _READS_SAMPLED)))
    return tally[True] / max(tally.total(), 1)


def _fragments(file: pysam.AlignmentFile, skipped_flags: int, keep_multimappers: bool) -> Iterator[tuple[str, str]]:
    """Each fragment's first and second read, as sequenced. One that is absent is ""."""
    waiting: dict[tuple[str | None, int, int], tuple[str, bool]] = {}
    for read in file.fetch(until_eof=True):
        if (flag := read.flag) & skipped_flags or (not keep_multimappers and _is_multimapper(read)):
            continue
        sequence = read.get_forward_sequence() or ""
        is_second = flag & _SECOND > 0
        mate = ""
        if flag & _PAIRED and not flag & _MATE_UNMAPPED:
            # Lanes may reuse a read's name, but hardly at the same two places.
            name = read.query_name
            here = read.reference_start
            there = read.next_reference_start
            if (name, there, here) not in waiting:
                waiting[name, here, there] = (sequence, is_second)
                continue
            mate = waiting.pop((name, there, here))[0]
        yield (mate, sequence) if is_second else (sequence, mate)
    for sequence, is_second in waiting.values():
        yield ("", sequence) if is_second else (sequence, "")


def read_bam(
    bam: Path, threads: int, *, primary_only: bool, keep_duplicates: bool, keep_multimappers: bool
) -> Iterator[tuple[Reads, Reads]]:
    """Batches of aligned reads and of their mates."""
    skipped_flags = _UNMAPPED | _NOT_PRIMARY * primary_only | _DUPLICATE * (not keep_duplicates)
    with pysam.AlignmentFile(str(bam), threads=threads) as file:
        fragments = _fragments(file, skipped_flags, keep_multimappers)
        while batch := list(islice(fragments, _BATCH)):
            yield Reads.of([first for first, _ in batch]), Reads.of([second for _, second in batch])
