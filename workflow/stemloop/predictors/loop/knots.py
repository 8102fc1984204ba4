"""Pseudoknots of two helices, each set against the nested folds of the same bases.

A knot scores the stacking of its helices and the folds of its three loops, less the entropy of those loops. Its margin
is that score less the logarithm of the partition function of its whole stretch.
"""

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, Bases
from stemloop.runtime.jit import inlined, kernel
from stemloop.structure.knots import bases_across_major_groove, bases_across_minor_groove
from stemloop.structure.loop_terms import context_halves, small_loop_entry
from stemloop.structure.pairs import MIN_SPAN
from stemloop.structure.partition import BaseWeights, Floats, Inside

Matrix = NDArray[np.float32]

_LONGEST_KNOT = 130  # bases
_FEWEST_PAIRS = 3
_MOST_PAIRS = 25  # a longer helix is part of no knot
_LEAST_HELIX_SCORE = 6.0  # in kT, like all scores here
_MOST_HELICES_PER_BASE = 8  # random sequence has about 2; a repeat has so many that no knot stands out
# These four were chosen on PseudoBase++'s training knots, against their shuffles.
_LOOP_ENTROPY = 1.1  # times the logarithm of a loop's length
_COAXIAL = (4.5, 1.5)  # for helices that stack on each other, with no base or one between them
_PER_PAIR = 0.4
_NESTED_SHARE = 0.8
_LEAST_MARGIN = 10.0  # stands for the cost of starting a knot; nine in ten known ones have 18 or more
_MARGIN_SCALE = 10
_SHARE_DECAY = 2.0  # the gap to a base's best knot that costs a factor of e


@kernel
def _helices(bases: Bases, evidence: BaseWeights, scores: Floats) -> tuple[NDArray[np.int64], Matrix, Matrix]:
    """The stable helices as rows of (i, j, pairs), in order of i; and for [i, j], two scores of a pair.

    The first is that of its helix from that pair inward, and the second that of its whole helix.
    """
    n = len(bases)
    leads, ends = context_halves(bases)
    opening, closing = np.log(evidence.opening + 1e-9), np.log(evidence.closing + 1e-9)
    inward, whole = np.zeros((n, n), np.float32), np.zeros((n, n), np.float32)
    found = [(0, 0, 0)][:0]
    for i in range(n):
        for j in range(i + MIN_SPAN, n):
            if not CAN_PAIR[bases[i], bases[j]] or (i and j + 1 < n and CAN_PAIR[bases[i - 1], bases[j + 1]]):
                continue
            pairs = 1
            while j - i - 2 * pairs >= MIN_SPAN and CAN_PAIR[bases[i + pairs], bases[j - pairs]]:
                pairs += 1
            if pairs < _FEWEST_PAIRS:
                continue
            score = 0.0
            for step in range(pairs - 1, -1, -1):
                a, b = i + step, j - step
                score += opening[a] + closing[b]
                if step < pairs - 1:
                    score += scores[small_loop_entry(0, leads[a] + ends[b], bases[a + 1], bases[b - 1])]
                inward[a, b] = score
            for step in range(pairs):
                whole[i + step, j - step] = np.log1p(max(score, 0) / _MARGIN_SCALE)
            if score >= _LEAST_HELIX_SCORE and j - i < _LONGEST_KNOT and pairs <= _MOST_PAIRS:
                found.append((i, j, pairs))
    rows = np.empty((len(found) if len(found) <= _MOST_HELICES_PER_BASE * n else 0, 3), np.int64)
    for k in range(len(rows)):
        rows[k] = found[k]
    return rows, inward, whole


@kernel
def _nested_scores(sums: Inside) -> Matrix:
    """[stop, length]: the logarithm of the partition function of the stretch that ends before `stop`."""
    n = len(sums.scale)
    scaling = np.zeros(n + 1)
    scaling[1:] = np.cumsum(np.log(sums.scale))
    scores = np.zeros((n + 1, _LONGEST_KNOT + 1), np.float32)
    for stop in range(1, n + 1):
        for length in range(MIN_SPAN + 1, min(stop, _LONGEST_KNOT) + 1):
            weight = sums.branched[stop - 1, stop - length]
            if weight > 0:
                scores[stop, length] = max(np.log(weight) - scaling[stop] + scaling[stop - length], 0)
    return scores


@inlined
def _stacking(inward: Matrix, i: int, j: int, pairs: int) -> float:
    return inward[i, j] - inward[i + pairs - 1, j - pairs + 1]


@inlined
def _trimmed(inward: Matrix, first: NDArray, second: NDArray) -> tuple[int, int, int, int, int, int]:
    """The two helices without the pairs that overlap or are strained, the weaker first. Too few pairs may be left."""
    i, j, s, k, m, t = first[0], first[1], first[2], second[0], second[1], second[2]
    while min(s, t) >= _FEWEST_PAIRS:
        before, middle, after = k - i - s, j - s + 1 - k - t, m - t - j
        first_inner = _stacking(inward, i + s - 2, j - s + 2, 2)
        second_inner = _stacking(inward, k + t - 2, m - t + 2, 2)
        if middle < 0:
            s, t = (s - 1, t) if first_inner < second_inner else (s, t - 1)
        elif before < 0 or before + middle < bases_across_major_groove(t):
            s, k, m, t = (s - 1, k, m, t) if first_inner < _stacking(inward, k, m, 2) else (s, k + 1, m - 1, t - 1)
        elif after < 0 or middle + after < bases_across_minor_groove(s):
            i, j, s, t = (i, j, s, t - 1) if second_inner < _stacking(inward, i, j, 2) else (i + 1, j - 1, s - 1, t)
        else:
            break
    return i, j, s, k, m, t


@kernel
def knot_evidence(bases: Bases, evidence: BaseWeights, scores: Floats, sums: Inside) -> tuple[Matrix, Matrix, Matrix]:
    """For each pair [i, j]: the margin of its best knot, its share against other knots, and the score of its helix.

    Each is scaled to a size of about one, and is zero for a pair without a knot or a helix.
    """
    n = len(bases)
    helices, inward, whole = _helices(bases, evidence, scores)
    nested, entropy = _nested_scores(sums), _LOOP_ENTROPY * np.log1p(np.arange(_LONGEST_KNOT + 1))
    margins, best = np.zeros((n, n), np.float32), np.zeros(n, np.float32)
    for number, first in enumerate(helices):
        for second in helices[number + 1 :]:
            if second[0] > first[1]:
                break
            if not first[1] < second[1] < first[0] + _LONGEST_KNOT:
                continue
            i, j, s, k, m, t = _trimmed(inward, first, second)
            if min(s, t) < _FEWEST_PAIRS:
                continue
            before, middle, after = k - i - s, j - s + 1 - k - t, m - t - j
            margin = _stacking(inward, i, j, s) + _stacking(inward, k, m, t) + _PER_PAIR * (s + t) - _LEAST_MARGIN
            of_loops = nested[k, before] + nested[j - s + 1, middle] + nested[m - t + 1, after]
            margin += _NESTED_SHARE * (of_loops - nested[m + 1, m + 1 - i])
            margin += (_COAXIAL[middle] if middle < 2 else 0) - entropy[before] - entropy[middle] - entropy[after]
            if margin > 0:
                for a, b, pairs in ((i, j, s), (k, m, t)):
                    for step in range(pairs):
                        margins[a + step, b - step] = max(margins[a + step, b - step], margin)
                        best[a + step], best[b - step] = max(best[a + step], margin), max(best[b - step], margin)
    shares = np.zeros((n, n), np.float32)
    for i, j, pairs in helices:
        for step in range(pairs):
            a, b = i + step, j - step
            if margins[a, b] > 0:
                shares[a, b] = np.exp((margins[a, b] - max(best[a], best[b])) / _SHARE_DECAY)
                margins[a, b] = min(margins[a, b] / _MARGIN_SCALE, 4)
    return margins, shares, whole
