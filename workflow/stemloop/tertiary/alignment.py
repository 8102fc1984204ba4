"""Aligning an RNA to a solved chain, locally, by sequence and by pairing."""

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, Bases
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.predictors.homology.alignment import UNALIGNED
from stemloop.runtime.jit import kernel

# Between two bases that are the same, a transition or a transversion apart: where the template is unpaired, and paired.
# Loops hold the contacts that make a fold, so their sequence says more.
_CHANGES = np.array([[0, 2, 1, 2, 1], [2, 0, 2, 1, 1], [1, 2, 0, 2, 1], [2, 1, 2, 0, 1], [1, 1, 1, 1, 1]])
_SUBSTITUTION = np.array([[2.2, -0.8, -1.8], [1.2, -0.4, -1.0]])[:, _CHANGES].copy()
_STATE_SCORE, _STATE_BY_CHANCE = (
    1.4,
    0.4,
)  # for a base that opens a pair, closes one or is unpaired as the template's is
_OPENING, _EXTENSION = 5.0, 0.35  # the cost of a gap's first base, and of each further one
_AFFINITY_SCORE = 2.5  # in realigning, for a base that pairs where the template's partner was placed
_PAIR_SCORE = 0.7  # gained if the two can pair, and lost if not
_SLIP = 4  # how many bases from there its partner may lie


@kernel
def column_scores(bases: Bases, states: NDArray, solved: Bases, structure: PairTable) -> NDArray[np.float64]:
    """[base, residue of the template]. `states` is [3, base]: the chances of being unpaired, opening and closing."""
    scores = np.empty((len(bases), len(solved)))
    kinds = np.where(structure == UNPAIRED, 0, np.where(structure > np.arange(len(solved)), 1, 2))
    for i, base in enumerate(bases):
        for j, kind in enumerate(kinds):
            agreement = _STATE_SCORE * (states[kind, i] - _STATE_BY_CHANCE)
            scores[i, j] = _SUBSTITUTION[min(kind, 1), base, solved[j]] + agreement
    return scores


@kernel
def local_alignment(scores: NDArray[np.float64]) -> tuple[float, NDArray[np.int64]]:
    """Smith and Waterman's, with affine gaps: the score, and for each residue of the template its base or UNALIGNED."""
    n, m = scores.shape
    best = np.zeros((n + 1, m + 1))
    steps = np.zeros((n + 1, m + 1), np.int32)  # 0 for a match; else the gap, positive in bases, negative in residues
    inserting, inserted = np.zeros(m + 1), np.zeros(m + 1, np.int32)
    for i in range(1, n + 1):
        deleting, deleted = 0.0, 0
        for j in range(1, m + 1):
            goes_on = inserting[j] - _EXTENSION > best[i - 1, j] - _OPENING
            inserting[j] = max(inserting[j] - _EXTENSION, best[i - 1, j] - _OPENING)
            inserted[j] = inserted[j] + 1 if goes_on else 1
            deleted = deleted + 1 if deleting - _EXTENSION > best[i, j - 1] - _OPENING else 1
            deleting = max(deleting - _EXTENSION, best[i, j - 1] - _OPENING)
            matched = best[i - 1, j - 1] + scores[i - 1, j - 1]
            best[i, j] = max(matched, inserting[j], deleting, 0.0)
            if matched < max(inserting[j], deleting):
                steps[i, j] = inserted[j] if inserting[j] > deleting else -deleted
    y, x = divmod(best.argmax(), m + 1)
    score, place_of = best[y, x], np.full(m, UNALIGNED)
    while best[y, x] > 0:
        if steps[y, x] == 0:
            y, x = y - 1, x - 1
            place_of[x] = y
        else:
            y, x = y - max(steps[y, x], 0), x + min(steps[y, x], 0)
    return score, place_of


@kernel
def partner_scores(bases: Bases, affinity: NDArray, structure: PairTable, place_of: NDArray) -> NDArray[np.float64]:
    """[base, residue]: how well each base would pair with the one that `place_of` puts at the residue's partner.

    Added to the column scores, this draws the strands of a helix into register. `affinity` is [base, base].
    """
    scores = np.zeros((len(bases), len(structure)))
    for residue, partner in enumerate(structure):
        facing = place_of[partner]
        if partner == UNPAIRED or facing == UNALIGNED:
            continue
        for i, base in enumerate(bases):
            pull = 0.0
            for j in range(max(facing - _SLIP, 0), min(facing + _SLIP + 1, len(bases))):
                pull = max(pull, affinity[i, j] * (1 - abs(j - facing) / (2 * _SLIP)))
            scores[i, residue] = _AFFINITY_SCORE * pull + (
                _PAIR_SCORE if CAN_PAIR[base, bases[facing]] else -_PAIR_SCORE
            )
    return scores
