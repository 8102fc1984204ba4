"""The checks that stop `bias` before it spends time on trimming and alignment."""

import json
import shutil
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from xopen import xopen

from stemloop.bias.fastq import read_fastq
from stemloop.bias.reference import find_targets, load_models
from stemloop.runtime.errors import InputError


def _link(file: Path, stem: Path) -> None:
    """The programs go by a file's ending, and some cannot take every path; so they get a plainly named link."""
    with file.open("rb") as handle:
        start = handle.read(2)
    if start == b"\x1f\x8b" or start.startswith(b"@"):
        stem.with_suffix(".fastq" if start.startswith(b"@") else ".fastq.gz").symlink_to(file.resolve())
        return
    with xopen(file, "rb") as source, xopen(stem.with_suffix(".fastq.gz"), "wb") as copy:
        shutil.copyfileobj(source, copy)


def check_lane(files: Sequence[Path], lane: Path, lengths: Path, sample: str) -> None:
    tally = Counter[int]()
    for batch in read_fastq(files):
        for reads in batch:
            tally.update(
                dict(
                    zip(
                        *(part.tolist() for part in np.unique(reads.stops - reads.starts, return_counts=True)),
                        strict=True,
                    )
                )
            )
    if not tally:
        raise InputError(f"{files[0]}: it holds no reads")
    lane.mkdir(parents=True)
    for mate, file in enumerate(files, 1):
        _link(file, lane / f"R{mate}")
    lengths.write_text(json.dumps({"sample": sample, "lengths": sorted(tally.items())}))


def raw_lengths(files: Sequence[Path]) -> dict[str, Counter[int]]:
    """By sample: how many untrimmed reads have each length."""
    by_sample: dict[str, Counter[int]] = defaultdict(Counter)
    for lane in (json.loads(file.read_text()) for file in files):
        by_sample[lane["sample"]].update(dict(lane["lengths"]))
    return by_sample


def preflight(
    checked: Path, k: int, targets: Sequence[str], lengths: Sequence[Path] = (), reference: Path | None = None
) -> None:
    if reference:
        find_targets(load_models(reference), targets)
    for sample, tally in raw_lengths(lengths).items():
        if max(tally) < k:
            raise InputError(
                f"sample {sample!r}: all {tally.total():,} reads are shorter than k = {k} (up to {max(tally)})"
            )
    checked.touch()
