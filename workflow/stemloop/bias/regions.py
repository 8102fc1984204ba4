"""Stretches of a target whose k-mer counts stand apart from the expected ones, as the report plots both."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from stemloop.bias.correction import genome_places
from stemloop.bias.coverage import TargetCoverage
from stemloop.bias.estimates import clumping

_COLUMNS = ["transcript", "start", "end", "fold", "low", "high", "q", "contig", "genome_start", "genome_end", "strand"]
_SMALLEST_FOLD = 1.5  # up or down
_FEWEST_KMERS = 25


def _regions(coverage: TargetCoverage, margin: int, alpha: float) -> Iterator[dict[str, Any]]:
    """A fragment holds a k-mer once, so each count alone is Poisson, but for PCR's copies."""
    starts, model = coverage.first_reads, coverage.target.model
    assert starts is not None
    judged = starts.expected > 0
    copies = max(clumping(starts.observed[judged], starts.expected[judged]), 1)
    counts, expected = coverage.counts / copies, np.maximum(coverage.expected / copies, 1e-9)
    tails = stats.gamma.sf(expected, counts + 1), np.nan_to_num(stats.gamma.cdf(expected, counts), nan=1)
    q, folds = stats.false_discovery_control(np.minimum(2 * np.minimum(*tails), 1)), counts / expected
    signs = (folds >= _SMALLEST_FOLD) * 1 - (folds <= 1 / _SMALLEST_FOLD)
    signs[:margin] = signs[max(len(signs) - margin, 0) :] = 0
    places = genome_places(model) + 1
    for run in np.split(np.arange(len(signs)), np.flatnonzero(np.diff(signs)) + 1):
        if signs[run[0]] and (q[run] < alpha).sum() >= _FEWEST_KMERS:
            seen, due = counts[run].mean(), expected[run].mean()
            low, high = np.nan_to_num(stats.gamma.ppf([0.025, 0.975], [seen, seen + 1])) / due
            on_genome = model.contig, *sorted(places[run[[0, -1]]]), model.strand
            cells = model.id, run[0] + 1, run[-1] + 1, seen / due, low, high, q[run].min(), *on_genome
            yield dict(zip(_COLUMNS, cells, strict=True))


def find_regions(coverages: Sequence[TargetCoverage], margin: int, alpha: float) -> pd.DataFrame:
    """None lies within `margin` k-mers of an end."""
    return pd.DataFrame([row for own in coverages for row in _regions(own, margin, alpha)], columns=_COLUMNS)
