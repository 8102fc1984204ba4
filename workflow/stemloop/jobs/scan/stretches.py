"""From pieces to the z-scores of their windows, and to the stretches that stand out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from stemloop.families.genomes import Piece, on_strand
from stemloop.jobs.scan.options import WindowOptions
from stemloop.jobs.scan.pieces import spread, structures_of
from stemloop.jobs.scan.results import ScannedSequence, ScoredWindow, Stretch, three_digits
from stemloop.paths import LOOP_MODEL
from stemloop.predictors.loading import load_model
from stemloop.predictors.loop.stretches import (
    Z_UNITS,
    Significance,
    Window,
    merge,
    score_windows,
    significance,
    windows_of,
)
from stemloop.predictors.settings import FoldSettings
from stemloop.runtime.parallel import batches, progress

Batch = tuple[list[Window], Counter[int]]  # windows, and the z-scores of their shuffles

_WINDOWS_PER_TASK = 25


def score_pieces(pieces: Iterable[Piece], bases: int, options: WindowOptions, threads: int) -> Iterator[Batch]:
    """`bases` is the length of the progress bar."""
    score = partial(score_windows, load_model(LOOP_MODEL), options.shuffles, options.seed)
    score([Window(0, 0, "GGGGAAAACCCC", "+")])  # loads the compiled code once, before the workers fork
    windows = (each for piece in pieces for each in windows_of(piece, options.strands, options.window, options.step))
    with progress(bases, "nt") as advance:
        for batch in spread(score, batches(windows, lambda window: 1, _WINDOWS_PER_TASK), threads):
            yield batch
            advance(len(batch[0]) * options.step // len(options.strands))


def pooled_significance(scored: Iterable[Batch]) -> dict[int, Significance]:
    """Of each z-score in the whole run, as precisely as the tables give it."""
    observed, null = Counter[int](), Counter[int]()
    for windows, by_chance in scored:
        observed.update(window.z for window in windows)
        null.update(by_chance)
    return {z: Significance(*map(three_digits, values)) for z, values in significance(observed, null).items()}


def _row(window: Window, tests: Mapping[int, Significance], sequences: Sequence[ScannedSequence]) -> ScoredWindow:
    place = sequences[window.source].id, window.start + 1, window.stop, window.strand
    return ScoredWindow(*place, window.z / Z_UNITS, *tests[window.z])


def window_rows(
    scored: Iterable[Batch], tests: Mapping[int, Significance], sequences: Sequence[ScannedSequence]
) -> Iterator[ScoredWindow]:
    return (_row(window, tests, sequences) for windows, _ in scored for window in windows)


def folded_stretches(
    scored: Iterable[Batch],
    tests: Mapping[int, Significance],
    sequences: Sequence[ScannedSequence],
    fdr: float,
    folding: FoldSettings,
    threads: int,
) -> list[Stretch]:
    merged = merge(window for windows, _ in scored for window in windows if tests[window.z].q <= fdr)
    rnas = [on_strand(stretch.letters, stretch.strand) for stretch, _ in merged]
    return [
        Stretch(*_row(stretch, tests, sequences), count, rna, structure)
        for (stretch, count), rna, structure in zip(merged, rnas, structures_of(rnas, folding, threads), strict=True)
    ]
