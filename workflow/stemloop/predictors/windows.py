"""Long RNAs, as overlapping windows stitched together. Time and memory grow linearly with length."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import UNPAIRED
from stemloop.predictors.base import Ensemble, Predictor, Query
from stemloop.runtime.jit import kernel
from stemloop.structure.probabilities import SMALLEST_PROBABILITY, PairProbabilities
from stemloop.structure.windows import window_starts


def _trust(start: int, window: int, length: int) -> NDArray[np.float64]:
    """Each base's distance from the nearest cut: near one, it may have lost its true partner."""
    offsets = np.arange(window, dtype=np.float64)
    from_left = offsets + 1 if start > 0 else window
    from_right = window - offsets if start + window < length else window
    return np.minimum(np.minimum(from_left, from_right), window / 2)


@kernel
def _add_fitting_pairs(stitched: NDArray[np.int32], drawn: NDArray[np.int32], start: int, low: int, high: int) -> None:
    """Copy a window's pairs that are centred in [low, high), unless they cross or share a base with one in place."""
    for row in range(len(drawn)):
        partners = stitched[row]
        for offset, partner in enumerate(drawn[row]):
            i, j = start + offset, start + partner
            if j <= i or not low <= (i + j) // 2 < high or partners[i] != UNPAIRED or partners[j] != UNPAIRED:
                continue
            k = i + 1
            while k < j and (partners[k] == UNPAIRED or partners[k] > k):
                k = max(k, partners[k]) + 1
            if k == j:
                partners[i], partners[j] = j, i


def predict_in_windows(
    predictor: Predictor, query: Query, window: int, samples: int, seed: int, advance: Callable[[int], object]
) -> Ensemble:
    """`advance` is told of the bases finished."""
    length = len(query.sequence)
    if length <= window:
        ensemble = predictor.predict(query, samples, seed)
        advance(length)
        return ensemble

    starts = np.array(window_starts(length, window))
    bounds = [0, *((starts[:-1] + starts[1:] + window) // 2).tolist(), length]
    stitched = np.full((samples, length), UNPAIRED, np.int32)
    total_trust = np.zeros(length)
    votes, families = [], list[str]()
    for number, start in enumerate(starts.tolist()):
        part = predictor.predict(query.window(start, start + window), samples, (seed + number) % 2**31)
        families += part.families
        trust = _trust(start, window, length)
        total_trust[start : start + window] += trust
        i, j = part.pairs.i, part.pairs.j
        votes.append(replace(part.pairs, i=i + start, j=j + start, p=part.pairs.p * (trust[i] + trust[j])))
        _add_fitting_pairs(stitched, part.samples, start, bounds[number], bounds[number + 1])
        advance(bounds[number + 1] - bounds[number])

    summed = PairProbabilities.summed(length, votes)
    pairs = replace(summed, p=summed.p / (total_trust[summed.i] + total_trust[summed.j]))
    return Ensemble(pairs.select(pairs.p > SMALLEST_PROBABILITY).capped(), stitched, tuple(families))
