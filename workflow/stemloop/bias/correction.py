"""Correction weights, and coverage with and without them."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from stemloop.bias.features import Floats
from stemloop.formats.annotation import Transcript

_LARGEST_WEIGHT = 10  # so that one read at an unlikely start cannot make a peak


def correct_coverage(starts: Floats, bias: Floats, reach: int) -> pd.DataFrame:
    """One row a base. `starts` and `bias` are [strand, p], and each read covers `reach` bases."""
    weights = np.clip(np.exp(np.log(bias).mean()) / bias, 1 / _LARGEST_WEIGHT, _LARGEST_WEIGHT)
    if starts.any():
        weights *= starts.sum() / (starts * weights).sum()

    def coverage(reads: Floats) -> Floats:
        sense, antisense = (np.convolve(strand, np.ones(reach))[: reads.shape[1]] for strand in reads)
        return sense + antisense[::-1]

    return pd.DataFrame(
        {
            "position": np.arange(starts.shape[1]) + 1,
            "sense_starts": starts[0],
            "antisense_starts": starts[1, ::-1],
            "sense_weight": weights[0],
            "antisense_weight": weights[1, ::-1],
            "coverage": coverage(starts),
            "corrected": coverage(starts * weights),
        }
    )


def write_bedgraph(path: Path, tracks: Iterable[tuple[Transcript, Floats]]) -> None:
    """Values along transcripts, placed on the genome: from 0, half-open, sorted, and without overlaps.

    Transcripts that overlap have counted the same reads, so a base takes the larger value.
    """
    by_contig = defaultdict(list)
    for model, values in tracks:
        places = np.concatenate([np.arange(start, stop) for start, stop in model.exons])
        by_contig[model.contig].append(pd.Series(values if model.strand == "+" else values[::-1], places))
    with path.open("w", encoding="utf-8") as file:
        for contig in sorted(by_contig):
            merged = pd.concat(by_contig[contig]).groupby(level=0).max().round(2)
            places = merged.index.to_numpy()
            values = merged.to_numpy()
            ends = np.flatnonzero(np.append((np.diff(places) > 1) | (np.diff(values) != 0), True))
            for first, last in zip([0, *(ends[:-1] + 1)], ends, strict=True):
                file.write(f"{contig}\t{places[first]}\t{places[last] + 1}\t{values[first]:.10g}\n")
