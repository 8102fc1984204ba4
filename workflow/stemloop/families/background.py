"""What a base would score by chance. Without this, AT-rich or repetitive stretches would match many families."""

import numpy as np
from numpy import int16
from numpy.typing import NDArray

from stemloop.families.models import UNITS_PER_BIT
from stemloop.families.vectors import (
    WORD_LANES,
    add,
    any_greater,
    load,
    maximum,
    repeated,
    store,
    subtract,
    where_greater,
)
from stemloop.formats.alphabet import UNKNOWN, Bases
from stemloop.runtime.jit import kernel

_REACH = 60  # bases to each side that give the local composition
_PSEUDOCOUNT = 6  # of each base, so that a short RNA is not taken for its own background
_LONG_RUN = 4  # from this base of a run on; real sequences have many such runs, as in every bacterial terminator
_RUN_BITS = 1.0
_LONGEST_PERIOD = 12
# A stretch that repeats itself at a period gains 1 for each base that does, and loses this for each that does not.
_REPEAT_MISMATCH = 3
_REPEAT_SCORE = 11  # from which it is a repeat; random sequence gets there about once in 300,000 bases
_REPEAT_BITS = 1.5
_UNKNOWN_BITS = 3  # more than any base can score, so that runs of N match nothing


@kernel
def _mark_repeats(bases: Bases, scores: NDArray[np.int16]) -> None:
    """Raise the scores of tandem repeats. Each lane follows one period, the longest first."""
    earlier = np.full(WORD_LANES + len(bases), -1, int16)
    earlier[WORD_LANES:] = bases
    lanes = np.where(WORD_LANES - np.arange(WORD_LANES) <= _LONGEST_PERIOD, 1, 0).astype(int16)
    gain, loss = load(lanes, 0), repeated(int16(-_REPEAT_MISMATCH))
    zero, one, ceiling = repeated(int16(0)), repeated(int16(1)), repeated(int16(2 * _REPEAT_SCORE))
    too_low = repeated(int16(_REPEAT_SCORE - 1))
    score = unmarked = zero  # `unmarked` counts the bases since the score was zero, or since the last were marked
    to_beat = too_low
    for i in range(len(bases)):
        before, base = load(earlier, i), repeated(int16(bases[i]))
        score = maximum(
            add(score, where_greater(maximum(subtract(before, base), subtract(base, before)), zero, loss, gain)), zero
        )
        score = where_greater(score, ceiling, ceiling, score)
        to_beat = where_greater(score, zero, to_beat, too_low)
        unmarked = where_greater(score, zero, add(unmarked, one), zero)
        if any_greater(score, to_beat):
            store(lanes, where_greater(score, to_beat, unmarked, zero))
            for k in range(i + 1 - lanes.max(), i + 1):
                scores[k] = max(scores[k], int(_REPEAT_BITS * UNITS_PER_BIT))
            unmarked = where_greater(score, to_beat, zero, unmarked)
            to_beat = maximum(to_beat, subtract(score, one))


@kernel
def background_scores(bases: Bases) -> NDArray[np.int16]:
    """[base]: the log-odds of each base, given its surroundings, against evenly mixed bases; in the models' units."""
    n = len(bases)
    scores = np.empty(n, np.int16)
    counts = np.full(UNKNOWN + 1, _PSEUDOCOUNT)
    for base in bases[:_REACH]:
        counts[base] += 1
    logs = UNITS_PER_BIT * np.log2(np.arange(1, 2 * _REACH + 4 * _PSEUDOCOUNT + 3) - 1 + 1e-9)
    for i in range(n):
        if i + _REACH < n:
            counts[bases[i + _REACH]] += 1
        if i > _REACH:
            counts[bases[i - _REACH - 1]] -= 1
        others = counts[0] + counts[1] + counts[2] + counts[3] - 1
        own = logs[counts[bases[i]] - 1] - logs[others] + 2 * UNITS_PER_BIT
        scores[i] = round(own) if bases[i] < UNKNOWN else _UNKNOWN_BITS * UNITS_PER_BIT
    run = 1
    for i in range(1, n):
        run = run + 1 if bases[i] == bases[i - 1] else 1
        if run >= _LONG_RUN:
            scores[i] = max(scores[i], int(_RUN_BITS * UNITS_PER_BIT))
    _mark_repeats(bases, scores)
    return scores
