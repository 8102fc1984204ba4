"""Correction weights, and coverage with and without them."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from stemloop.bias.features import Floats, centred_means
from stemloop.formats.annotation import Transcript

_LARGEST_WEIGHT = 10  # so that one read at an unlikely start cannot make a peak
_STRENGTHS = (0, 0.25, 0.5, 0.75, 1)
# With less, the best of the strengths is mostly luck.
_FEWEST_READS, _LEAST_GAIN = 100, 0.05


def _coverage(reads: Floats, reach: int) -> Floats:
    sense, antisense = (np.convolve(strand, np.ones(reach))[: reads.shape[1]] for strand in reads)
    return sense + antisense[::-1]


def _helpful_weights(starts: Floats, even: Floats, bias: Floats, reach: int) -> Floats:
    """The strength of correction that smooths coverage most, if it does so in each of two random halves of the reads.

    A start's own weight adds noise, which only deep coverage repays. So its smooth part has a strength of its own.
    """
    smooth = np.log([centred_means(strand, reach) for strand in bias])
    local = np.log(bias) - smooth
    half = np.random.default_rng(0).binomial(np.round(starts).astype(int), 0.5)
    expected = _coverage(even, reach)
    inner = expected > expected.max() / 4

    def roughness(weights: Floats) -> Floats:
        coverages = [_coverage(reads * weights, reach) for reads in (starts, half, np.round(starts) - half)]
        ratios = [coverage[inner] / expected[inner] for coverage in coverages]
        return np.array([own.std() / max(own.mean(), 1e-9) for own in (*ratios, coverages[0], coverages[0][inner])])

    best = np.ones(starts.shape)
    if not inner.any() or starts.sum() < _FEWEST_READS:
        return best
    before = roughness(best)
    least = (1 - _LEAST_GAIN) * before
    for of_smooth, of_local in product(_STRENGTHS, _STRENGTHS):
        scores = of_smooth * smooth + of_local * local
        weights = np.clip(np.exp(scores.mean() - scores), 1 / _LARGEST_WEIGHT, _LARGEST_WEIGHT)
        if ((after := roughness(weights)) < before).all() and after[0] < least[0]:
            best, least = weights, after
    return best * starts.sum() / (starts * best).sum()


def correct_coverage(starts: Floats, even: Floats, bias: Floats, reach: int) -> pd.DataFrame:
    """One row a base. `starts`, their `even` expectation and `bias` are [strand, p]. A read covers `reach` bases."""
    weights = _helpful_weights(starts, even, bias, reach)
    return pd.DataFrame(
        {
            "position": np.arange(starts.shape[1]) + 1,
            "sense_starts": starts[0],
            "antisense_starts": starts[1, ::-1],
            "sense_weight": weights[0],
            "antisense_weight": weights[1, ::-1],
            "coverage": _coverage(starts, reach),
            "corrected": _coverage(starts * weights, reach),
        }
    )


def genome_places(model: Transcript) -> np.ndarray:
    """Where each base of a transcript lies on its contig, from 0."""
    places = np.concatenate([np.arange(start, stop) for start, stop in model.exons])
    return places if model.strand == "+" else places[::-1]


def write_bedgraph(path: Path, tracks: Iterable[tuple[Transcript, Floats]]) -> None:
    """Values along transcripts, placed on the genome: from 0, half-open, sorted, and without overlaps.

    Transcripts that overlap have counted the same reads, so a base takes the larger value.
    """
    by_contig = defaultdict(list)
    for model, values in tracks:
        by_contig[model.contig].append(pd.Series(values, genome_places(model)))
    with path.open("w", encoding="utf-8") as file:
        for contig in sorted(by_contig):
            merged = pd.concat(by_contig[contig]).groupby(level=0).max().round(2)
            places = merged.index.to_numpy()
            values = merged.to_numpy()
            ends = np.flatnonzero(np.append((np.diff(places) > 1) | (np.diff(values) != 0), True))
            for first, last in zip([0, *(ends[:-1] + 1)], ends, strict=True):
                file.write(f"{contig}\t{places[first]}\t{places[last] + 1}\t{values[first]:.10g}\n")
