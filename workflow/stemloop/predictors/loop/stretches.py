"""Stretches that are more structured than their dinucleotide shuffles.

A window's z-score compares its ensemble free energy, -log Z of the loop model, with those of its shuffles. As in
ScanFold, a negative one means more structure. Such z-scores are skewed, so P values come from the z-scores that the
shuffles themselves get, pooled over the run. All are kept in whole hundredths, so that counts can stand for any number.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.families.genomes import Piece, on_strand
from stemloop.families.shuffles import dinucleotide_shuffle
from stemloop.formats.alphabet import encode
from stemloop.predictors.base import Query
from stemloop.predictors.loop.model import LoopModel
from stemloop.structure.partition import Floats, inside, log_partition

Z_UNITS = 100
_SHORTEST_WINDOW = 30
_LEAST_KNOWN = 0.9  # of a window's bases
_LEAST_DEVIATION = 0.25  # of log Z; the shuffles of a simple repeat hardly differ, and would make anything stand out


class Window(NamedTuple):
    source: int  # the number of its sequence
    start: int  # from 0, on the forward strand
    letters: str  # of the forward strand
    strand: str
    z: int = 0  # in Z_UNITS

    @property
    def stop(self) -> int:
        return self.start + len(self.letters)


class Significance(NamedTuple):
    p: float
    q: float


def windows_of(piece: Piece, strands: str, length: int, step: int) -> Iterator[Window]:
    """The windows that start in the piece's own bases. A sequence's last one ends with it, wherever that starts."""
    stop = piece.offset + len(piece.letters)
    last = max(stop - length, 0)
    starts = [*range(piece.owned.start + -piece.owned.start % step, min(piece.owned.stop, last), step)]
    for start in starts + [last] * (piece.owned.stop == stop):
        letters = piece.between(start, start + length)
        if len(letters) >= _SHORTEST_WINDOW and sum(map(letters.count, "ACGU")) >= _LEAST_KNOWN * len(letters):
            yield from (Window(piece.source, start, letters, strand) for strand in strands)


def z_scores(native: float, shuffled: Floats) -> tuple[int, NDArray[np.int64]]:
    """From values of log Z: the window's z-score among its shuffles, and that of each shuffle among the others."""
    count, centred = len(shuffled), shuffled - shuffled.mean()
    squares, from_others = (centred**2).sum(), centred * count / (count - 1)
    deviations = np.sqrt(np.maximum((squares - centred * from_others) / (count - 2), _LEAST_DEVIATION**2))
    own = (native - shuffled.mean()) / max(shuffled.std(ddof=1), _LEAST_DEVIATION)
    return round(-Z_UNITS * own), np.rint(-Z_UNITS * from_others / deviations).astype(np.int64)


def score_windows(
    model: LoopModel, shuffles: int, seed: int, windows: Iterable[Window]
) -> tuple[list[Window], Counter[int]]:
    """The windows with their z-scores, and how many of their shuffles got each z-score."""
    scored, null = [], Counter[int]()
    for window in windows:
        sequence = on_strand(window.letters, window.strand)
        bases, evidence = encode(sequence), model.base_weights(Query(sequence))
        # Seeded by the sequence, so the shuffles do not depend on shards or threads.
        rng = np.random.default_rng([seed, zlib.crc32(sequence.encode())])
        variants = [bases, *(dinucleotide_shuffle(bases, rng) for _ in range(shuffles))]
        native, *shuffled = (log_partition(inside(variant, evidence, model.weights)) for variant in variants)
        z, by_chance = z_scores(native, np.array(shuffled))
        scored.append(window._replace(z=z))
        null.update(by_chance.tolist())
    return scored, null


def significance(observed: Mapping[int, int], null: Mapping[int, int]) -> dict[int, Significance]:
    """From how many windows and shuffles have each z-score: its P value, and its q value by Benjamini and Hochberg."""
    levels, null_levels = sorted(observed), sorted(null)
    as_low = np.cumsum([1, *(null[z] for z in null_levels)])  # the window counts as one of them, so P is never 0
    p = as_low[np.searchsorted(null_levels, levels, "right")] / as_low[-1]
    ranks = np.cumsum([observed[z] for z in levels])
    q = np.minimum.accumulate((p * sum(observed.values()) / ranks)[::-1])[::-1]
    return dict(zip(levels, map(Significance, p.tolist(), q.tolist()), strict=True))


def merge(windows: Iterable[Window]) -> list[tuple[Window, int]]:
    """The stretches that overlapping windows of one strand form: each with its lowest z-score, and their number."""
    stretches: list[tuple[Window, int]] = []
    latest: dict[tuple[int, str], int] = {}
    for window in sorted(windows):
        number = latest.get((window.source, window.strand))
        if number is None or window.start >= stretches[number][0].stop:
            latest[window.source, window.strand] = len(stretches)
            stretches.append((window, 1))
            continue
        stretch, count = stretches[number]
        letters = stretch.letters + window.letters[stretch.stop - window.start :]
        stretches[number] = stretch._replace(letters=letters, z=min(stretch.z, window.z)), count + 1
    return stretches
