"""Reading a sample's BAM: what aligned where, and the reads themselves."""

from collections.abc import Iterator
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


def _is_multimapper(read: pysam.AlignedSegment) -> bool:
    return read.get_tag("NH") != 1 if read.has_tag("NH") else read.mapping_quality == 0


def summarise(bam: Path, threads: int) -> dict[str, int]:
    """Counts of reads by fate."""
    reads = aligned = duplicates = multimappers = 0
    with pysam.AlignmentFile(str(bam), threads=threads) as file:
        for read in file.fetch(until_eof=True):
            if (flag := read.flag) & _NOT_PRIMARY:
                continue
            reads += 1
            if not flag & _UNMAPPED:
                aligned += 1
                duplicates += flag & _DUPLICATE > 0
                multimappers += _is_multimapper(read)
    return {"reads": reads, "aligned": aligned, "duplicates": duplicates, "multimappers": multimappers}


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
