"""Hexamer priming: which bases reads like to start on."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from stemloop.bias.coverage import TargetCoverage
from stemloop.bias.features import Floats, centred_means
from stemloop.formats.alphabet import DNA_LETTERS, UNKNOWN, Bases
from stemloop.runtime.jit import kernel

# Priming shows in a read's first 13 bases (Hansen et al. 2010), and those lie before it if reads were clipped.
OFFSETS = range(-15, 16)
NO_PREFERENCES = np.zeros((1, len(OFFSETS) - 1, 16))
_WORD = 6  # bases that are scored by one look-up
_PSEUDOCOUNT = 10  # reads added to both counts, which draws thin evidence towards no preference


def both_strands(bases: Bases) -> Bases:
    """[strand, base]: the sequence and its reverse complement, each from 5' to 3'."""
    return np.array([bases, np.where(bases < UNKNOWN, 3 - bases, UNKNOWN)[::-1]], np.uint8)


def around_starts(strands: Bases, offsets: range = OFFSETS) -> Bases:
    """[..., p, offset]: the bases around each start."""
    padding = [(0, 0)] * (strands.ndim - 1) + [(-offsets[0], offsets[-1])]
    return sliding_window_view(np.pad(strands, padding, constant_values=UNKNOWN), len(offsets), axis=-1)


@kernel
def _summed_words(strand: Bases, tables: NDArray[np.float32], first_offset: int, scores: NDArray[np.float32]) -> None:
    words = np.zeros(len(strand), np.uint16)  # by last base
    word = 0
    for place in range(len(strand)):
        word = (4 * word + strand[place]) & (4**_WORD - 1)
        words[place] = word
    inner = scores[-first_offset : len(strand) - first_offset - len(tables) * (_WORD - 1)]
    for number in range(len(tables)):
        table, own = tables[number], words[(number + 1) * (_WORD - 1) :]
        for place in range(np.uint64(len(inner))):
            inner[place] += table[own[place]]


def site_scores(strands: Bases, preferences: Floats) -> NDArray[np.float32]:
    """[site]: the log preference for a read to start there, on a sequence and then on its reverse complement.

    `preferences` is [end, offset, pair of neighbouring bases]. With one end only, both strands take it.
    """
    scores, pairs = np.zeros((2, len(strands) // 2), np.float32), np.arange(_WORD - 1)[:, None]
    pair_in_word = np.arange(4**_WORD) >> 2 * (_WORD - 2 - pairs) & 15
    for strand, own, out in zip(strands.reshape(2, -1), preferences[[0, -1]], scores, strict=True):
        tables = own.reshape(-1, _WORD - 1, 16)[:, pairs, pair_in_word].sum(axis=1)
        _summed_words(strand, np.ascontiguousarray(tables, np.float32), OFFSETS[0], out)
    return scores.ravel()


def start_weights(bases: Bases, preferences: Floats) -> Floats:
    """[strand, p]: `site_scores` as weights, on one transcript."""
    padded = both_strands(np.pad(bases & 3, len(OFFSETS)))
    return np.exp(site_scores(padded.ravel(), preferences).reshape(2, -1)[:, len(OFFSETS) : -len(OFFSETS)])


def far_end_weights(weights: Floats, lengths: NDArray[np.int64]) -> Floats:
    """[strand, p]: the mean weight of the other end of the fragments that start there. `lengths` are quantiles."""
    width = max(int(np.ptp(lengths)) // (len(lengths) - 1), 1)
    facing = np.array([centred_means(strand[::-1], width) for strand in weights[::-1]])
    padded = np.pad(facing, ((0, 0), (0, lengths.max())), "edge")
    return sum((padded[:, length - 1 :][:, : weights.shape[1]] for length in lengths), 0 * facing) / len(lengths)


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


def _base_counts(coverages: Sequence[TargetCoverage], masks: Sequence[NDArray[np.bool_]]) -> list[Floats]:
    """[offset, base]: the reads seen, and those that even priming would give."""
    contexts, *counts = _sites(coverages, masks)
    return [np.array([np.bincount(column, weights, 5) for column in contexts.T]) + _PSEUDOCOUNT for weights in counts]


def base_preferences(coverages: Sequence[TargetCoverage], masks: Sequence[NDArray[np.bool_]]) -> Floats:
    """[offset, base]: the log preference, shrunk at the offsets where chance would give as much."""
    seen, due = _base_counts(coverages, masks)
    chi_square = ((seen - due) ** 2 / due).sum(axis=1, keepdims=True)
    return np.log(seen / due) * (np.arange(5) < UNKNOWN) * np.maximum(1 - 6 / np.maximum(chi_square, 1e-9), 0.01)


def priming_scores(bases: Bases, preferences: Floats) -> Floats:
    """[strand, base]: the log preference for a read to start there, summed over `preferences` [offset, base]."""
    return preferences[np.arange(len(OFFSETS)), around_starts(both_strands(bases))].sum(axis=-1)


def preference_table(coverages: Sequence[TargetCoverage]) -> pd.DataFrame:
    """Position 1 is the read's first base, and 0 the base before it."""
    folds = np.divide(*_base_counts(coverages, [np.array(True)] * len(coverages)))[:, :4]
    return pd.DataFrame({"position": np.array(OFFSETS) + 1} | dict(zip("ACGT", folds.T, strict=True)))


def hexamer_table(coverages: Sequence[TargetCoverage]) -> pd.DataFrame:
    """For each hexamer: its sites, how many of them start a read, and the reads seen and expected."""
    contexts, observed, expected = _sites(coverages, [np.array(True)] * len(coverages))
    letters = DNA_LETTERS[contexts[:, OFFSETS.index(0) :][:, :6]]
    hexamers = np.ascontiguousarray(letters).view("S6").ravel().astype(str)
    sites = pd.DataFrame(
        {"hexamer": hexamers, "sites": 1, "sites_used": observed > 0, "reads": observed, "expected": expected}
    )
    return sites.groupby("hexamer", as_index=False).sum().sort_values("reads", ascending=False, kind="stable")
