"""Removing PCR copies by their UMIs, before any other step sees the reads."""

import hashlib
import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import dnaio
import numpy as np

from stemloop.jobs.bias.tools import lane_files
from stemloop.runtime.errors import InputError

log = logging.getLogger(__name__)

_IN_NAME = re.compile(r"\S*[:_]([ACGTN]{4,}(?:[+-][ACGTN]+)?)(?:/[12])?(?:\s|$)")  # as BCL Convert and UMI-tools put it
_BASES_COMPARED = 20  # at the start of each read; more would let sequencing errors hide more copies


def _fragments(lane: Path, patterns: Sequence[str]) -> Iterator[tuple[str, list[dnaio.SequenceRecord]]]:
    """Each fragment's UMI, and its reads without it."""
    files = lane_files(lane)
    if len(patterns) > len(files):
        raise InputError("bias.umi has a pattern for the mate, but the reads are single")
    with dnaio.open(*files) as reader:
        for fragment in reader:
            reads = [*fragment] if len(files) == 2 else [fragment]
            if patterns[0] == "name":
                if not (found := _IN_NAME.match(reads[0].name)):
                    raise InputError(f"bias.umi: the name {reads[0].id!r} does not end in a UMI")
                yield found[1], reads
                continue
            umi = ""
            for mate, pattern in enumerate(patterns):
                umi += "".join(base for base, kind in zip(reads[mate].sequence, pattern, strict=False) if kind == "N")
                reads[mate] = reads[mate][len(pattern) :]
            yield umi, reads


def _key(umi: str, reads: Sequence[dnaio.SequenceRecord]) -> int:
    text = " ".join([umi, *(read.sequence[:_BASES_COMPARED] for read in reads)]).upper()
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest())


def remove_copies(lane: Path, unique: Path, seen: Path, patterns: Sequence[str], earlier: Sequence[Path] = ()) -> None:
    """`earlier` is what the sample's earlier lanes have `seen`, since one library may fill several lanes."""
    keys, firsts = np.unique(
        np.fromiter((_key(*own) for own in _fragments(lane, patterns)), np.uint64), return_index=True
    )
    np.save(seen, keys)
    for path in earlier:
        is_new = ~np.isin(keys, np.load(path), assume_unique=True)
        keys, firsts = keys[is_new], firsts[is_new]
    is_kept = np.bincount(firsts).astype(np.bool_)
    unique.mkdir(parents=True)
    files = [unique / f"R{mate}.fastq.gz" for mate in range(1, len(lane_files(lane)) + 1)]
    with dnaio.open(*files, mode="w") as writer:
        for (_, reads), keep in zip(_fragments(lane, patterns), is_kept, strict=False):
            if keep:
                writer.write(*reads)
    log.info("%d fragments are no copies", len(firsts))
