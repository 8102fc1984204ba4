"""Hexamer priming: which bases reads like to start on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from stemloop.bias.coverage import TargetCoverage
from stemloop.bias.features import Floats
from stemloop.formats.alphabet import UNKNOWN, Bases

OFFSETS = range(-3, 13)  # priming shows in a read's first 13 bases (Hansen et al. 2010), and just before them
_PSEUDOCOUNT = 10  # reads added to both counts, which draws thin evidence towards no preference


def both_strands(bases: Bases) -> Bases:
    """[strand, base]: the sequence and its reverse complement, each from 5' to 3'."""
    return np.array([bases, np.where(bases < UNKNOWN, 3 - bases, UNKNOWN)[::-1]], np.uint8)


def around_starts(strands: Bases, offsets: range = OFFSETS) -> Bases:
    """[..., p, offset]: the bases around each start."""
    padding = [(0, 0)] * (strands.ndim - 1) + [(-offsets[0], offsets[-1])]
    return sliding_window_view(np.pad(strands, padding, constant_values=UNKNOWN), len(offsets), axis=-1)


def _sites(coverages: Sequence[TargetCoverage], masks: Sequence[NDArray[np.bool_]]) -> tuple[Bases, Floats, Floats]:
    """The surroundings, first reads and expected first reads of the chosen sites, over all targets."""
    contexts = [np.zeros((0, len(OFFSETS)), np.uint8)]
    observed = [np.zeros(0)]
    expected = [np.zeros(0)]
    for coverage, mask in zip(coverages, masks, strict=True):
        assert coverage.first_reads is not None and coverage.target.bases is not None
        kept = mask & (coverage.first_reads.expected > 0)
        contexts.append(around_starts(both_strands(coverage.target.bases))[kept])
        observed.append(coverage.first_reads.observed[kept])
        expected.append(
            coverage.first_reads.expected[kept]
            * observed[-1].sum()
            / max(coverage.first_reads.expected[kept].sum(), 1e-9)
        )
    return np.concatenate(contexts), np.concatenate(observed), np.concatenate(expected)


def base_preferences(coverages: Sequence[TargetCoverage], masks: Sequence[NDArray[np.bool_]] | None = None) -> Floats:
    """[offset, base]: the log of how much more often reads have that base there than even priming would give."""
    contexts, *counts = _sites(coverages, masks or [np.array(True)] * len(coverages))
    seen, due = (np.array([np.bincount(column, weights, 5) for column in contexts.T]) for weights in counts)
    return np.log((seen + _PSEUDOCOUNT) / (due + _PSEUDOCOUNT)) * (np.arange(5) < UNKNOWN)


def priming_scores(bases: Bases, preferences: Floats) -> Floats:
    """[strand, base]: the log preference for a read to start there, summed over `preferences` [offset, base]."""
    return preferences[np.arange(len(OFFSETS)), around_starts(both_strands(bases))].sum(axis=-1)


def preference_table(coverages: Sequence[TargetCoverage]) -> pd.DataFrame:
    """Position 1 is the read's first base, and 0 the base before it."""
    folds = np.exp(base_preferences(coverages)[:, :4])
    return pd.DataFrame({"position": np.array(OFFSETS) + 1} | dict(zip("ACGT", folds.T, strict=True)))


def hexamer_table(coverages: Sequence[TargetCoverage]) -> pd.DataFrame:
    """For each hexamer: its sites, how many of them start a read, and the reads seen and expected."""
    contexts, observed, expected = _sites(coverages, [np.array(True)] * len(coverages))
    letters = np.frombuffer(b"ACGTN", np.uint8)[contexts[:, OFFSETS.index(0) :][:, :6]]
    hexamers = np.ascontiguousarray(letters).view("S6").ravel().astype(str)
    sites = pd.DataFrame(
        {"hexamer": hexamers, "sites": 1, "sites_used": observed > 0, "reads": observed, "expected": expected}
    )
    return sites.groupby("hexamer", as_index=False).sum().sort_values("reads", ascending=False, kind="stable")
