"""What a base would score by chance. Without this, AT-rich or repetitive stretches would match many families."""

import numpy as np
from numpy.typing import NDArray

from stemloop.families.models import UNITS_PER_BIT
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
    for period in range(1, _LONGEST_PERIOD + 1):
        score = best = marked = 0
        for i in range(period, n):
            # Without branches, which bases that match by chance would make unpredictable.
            is_repeated = bases[i] == bases[i - period]
            score = max(min(score + is_repeated * (1 + _REPEAT_MISMATCH) - _REPEAT_MISMATCH, 2 * _REPEAT_SCORE), 0)
            best, marked = best * (score > 0), max(marked, (i + 1) * (score == 0))
            if score >= max(_REPEAT_SCORE, best):
                for k in range(marked, i + 1):
                    scores[k] = max(scores[k], int(_REPEAT_BITS * UNITS_PER_BIT))
                best, marked = score, i + 1
    return scores
