"""Which bases of two RNAs correspond: the posteriors of a pair hidden Markov model, by sequence and by pairing.

All weights are odds against the two RNAs being unrelated. A band matrix is [base of the first, offset], and stands for
the base `low[base] + offset` of the second.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as at
from numpy.typing import NDArray
from rapidfuzz.distance import Indel

from stemloop.comparative.members import Member
from stemloop.formats.alphabet import Bases
from stemloop.runtime.jit import inlined, kernel

Band = NDArray[np.float64]

LINKS = 4  # kept for each base
_LEAST_LINK = 0.02
_BAND = 120  # bases to each side of the alignment by sequence alone
_GUIDE_ODDS = 1.5  # for two bases in one column of the user's alignment
_LEAST_SHARED_PAIR = 0.03
_MOST_MEAN_ODDS = 0.9  # of a match


class Odds(NamedTuple):
    """Chosen on Rfam's training families."""

    same: float = 2.5
    transition: float = 0.9
    transversion: float = 0.42
    gap_opening: float = 0.02
    gap_extension: float = 0.7
    overhang: float = 0.06  # for one base beyond the other RNA's end; each further one costs like a gap's
    long_overhang: float = 0.001  # the least for any number of them, so that fragments and flanks align
    if_states_differ: float = 0.45
    if_states_agree: float = 0.8  # added to that
    shared_pair: float = 3.0  # added to 1, for two bases whose partners correspond too


ODDS = Odds()


class Links(NamedTuple):
    """[base, LINKS]: the likeliest counterparts of each base in another RNA, best first. Unused ones have p = 0."""

    places: NDArray[np.int32]
    p: NDArray[np.float32]

    @classmethod
    def certain(cls, places: NDArray[np.int32]) -> "Links":
        """`places` is -1 where a base has no counterpart."""
        links = cls(np.zeros((len(places), LINKS), np.int32), np.zeros((len(places), LINKS), np.float32))
        links.places[:, 0], links.p[:, 0] = np.maximum(places, 0), places >= 0
        return links


class Correspondence(NamedTuple):
    forward: Links  # from the first RNA to the second
    backward: Links
    log_odds: float  # that they are related

    def turned(self) -> "Correspondence":
        return Correspondence(self.backward, self.forward, self.log_odds)


def _band(first: Member, second: Member) -> tuple[NDArray[np.int64], int]:
    """Where each row starts, and the width."""
    n, m = len(first.bases), len(second.bases)
    reach = _BAND + abs(n - m)
    if m <= 3 * reach:
        return np.zeros(n, np.int64), m
    blocks = Indel.editops(first.sequence, second.sequence).as_matching_blocks()
    centres = np.interp(np.arange(n), [block.a for block in blocks], [block.b for block in blocks]).astype(np.int64)
    return np.clip(centres - reach, 0, m - 2 * reach), 2 * reach


@kernel
def _match_odds(a: Bases, b: Bases, a_states: NDArray, b_states: NDArray, low: NDArray, width: int, odds: Odds) -> Band:
    """States are [3, base]: the square roots of the chances that it opens a pair, closes one, or is unpaired."""
    by_base = np.ones((5, len(b)))
    for base in range(4):
        for k in range(len(b)):
            if b[k] < 4:
                by_base[base, k] = (
                    odds.same if b[k] == base else odds.transition if b[k] ^ base == 2 else odds.transversion
                )
    band = np.empty((len(a), width))
    for i in range(len(a)):
        opens, closes, free = a_states[0, i], a_states[1, i], a_states[2, i]
        letter, start = at(a[i]), at(low[i])
        for offset in range(at(width)):
            place = start + offset
            agreement = opens * b_states[0, place] + closes * b_states[1, place] + free * b_states[2, place]
            band[i, offset] = by_base[letter, place] * (
                odds.if_states_differ + odds.if_states_agree * agreement * agreement
            )
    # Two AU-rich or unstructured RNAs would otherwise look related by that alone.
    band *= min(_MOST_MEAN_ODDS * band.size / band.sum(), 1)
    return band


@kernel
def _reward_shared_pairs(
    band: Band, low: NDArray, a: tuple, b: tuple, length: int, earlier: Links, gain: float
) -> None:
    """Two bases gain if their partners corresponded in the last round. `a` and `b` are pairs, as (i, j, p)."""
    partners, chances = np.zeros((length, LINKS), np.int32), np.zeros((length, LINKS), np.float32)
    for k, m, p in zip(b[0], b[1], b[2]):  # noqa: B905 (Numba has no `strict`)
        if p > _LEAST_SHARED_PAIR:
            _keep_best(partners, chances, k, m, p)
            _keep_best(partners, chances, m, k, p)
    reward = np.zeros(band.shape, np.float32)
    for first, second, p in zip(a[0], a[1], a[2]):  # noqa: B905
        if p <= _LEAST_SHARED_PAIR:
            continue
        for i, j in ((first, second), (second, first)):
            for link in range(LINKS):
                m = earlier.places[j, link]
                for rank in range(LINKS):
                    k = partners[m, rank]
                    if (k < m) == (i < j) and 0 <= k - low[i] < band.shape[1]:
                        reward[i, k - low[i]] += earlier.p[j, link] * np.sqrt(p * chances[m, rank])
    for i in range(len(band)):
        for offset in range(at(band.shape[1])):
            band[i, offset] *= 1 + gain * reward[i, offset]


@inlined
def _keep_best(places: NDArray[np.int32], chances: NDArray[np.float32], row: int, place: int, chance: float) -> None:
    rank = LINKS
    while rank and chance > chances[row, rank - 1]:
        rank -= 1
        if rank + 1 < LINKS:
            places[row, rank + 1], chances[row, rank + 1] = places[row, rank], chances[row, rank]
    if rank < LINKS:
        places[row, rank], chances[row, rank] = place, chance


@inlined
def _overhangs(longest: int, odds: Odds) -> NDArray[np.float64]:
    """[bases]: the odds of so many unaligned ones at an end."""
    overhang = np.ones(longest)
    overhang[1:] = odds.long_overhang + odds.overhang * odds.gap_extension ** np.arange(longest - 1)
    return overhang


@kernel
def _arriving(band: Band, low: NDArray, length: int, odds: Odds, step: int) -> tuple[Band, NDArray[np.float64]]:
    """The summed odds of all that precedes each match, or with a `step` of -1 follows it, and each row's log scale."""
    n, width = band.shape
    overhang = _overhangs(max(n, length), odds)
    by_column = overhang[:length][::step].copy()
    arriving, log_scales = np.empty((n, width)), np.empty(n)
    # By column, with a margin of one: what leaves the last row for a match, and what runs on in a gap.
    leaving, gapped = np.zeros(length + 2), np.zeros(length + 2)
    matched = np.empty(width)
    log_scale, closing = 0.0, 1 - odds.gap_extension
    for count in range(n):
        i = count if step > 0 else n - 1 - count
        start, fresh = at(low[i]), overhang[count] * np.exp(-log_scale)
        before, here = at(low[i] + 1 - step), at(low[i] + 1)
        total = fresh
        for offset in range(at(width)):
            arriving[i, offset] = value = leaving[before + offset] + fresh * by_column[start + offset]
            matched[offset] = value = value * band[i, offset]
            total += value + gapped[here + offset]
        log_scales[i] = log_scale
        log_scale += np.log(total)
        scale, across = 1 / total, 0.0
        leaving[:] = 0
        for number in range(width):
            cell = at(number if step > 0 else width - 1 - number)
            value, down = matched[cell] * scale, gapped[here + cell] * scale
            leaving[here + cell] = value + closing * (down + across)
            gapped[here + cell] = odds.gap_opening * value + odds.gap_extension * down
            across = odds.gap_opening * value + odds.gap_extension * across
    return arriving, log_scales


@kernel
def _posteriors(band: Band, low: NDArray, length: int, odds: Odds) -> tuple[Links, Links, float]:
    n, width = band.shape
    before, before_scales = _arriving(band, low, length, odds, 1)
    after, after_scales = _arriving(band, low, length, odds, -1)
    # Every alignment has one last match, after which both RNAs overhang.
    overhang = _overhangs(max(n, length), odds)
    endings = np.empty(n)
    for i in range(n):
        total = 1e-300
        for offset in range(width):
            total += before[i, offset] * band[i, offset] * overhang[at(length - 1 - low[i] - offset)]
        endings[i] = np.log(total * overhang[n - 1 - i]) + before_scales[i]
    log_odds = endings.max() + np.log(np.exp(endings - endings.max()).sum())
    forward = Links(np.zeros((n, LINKS), np.int32), np.zeros((n, LINKS), np.float32))
    backward = Links(np.zeros((length, LINKS), np.int32), np.zeros((length, LINKS), np.float32))
    for i in range(n):
        scale = np.exp(min(before_scales[i] + after_scales[i] - log_odds, 700))
        for offset in range(at(width)):
            p = before[i, offset] * band[i, offset] * after[i, offset] * scale
            if p > _LEAST_LINK:
                k = low[i] + np.int64(offset)
                _keep_best(forward.places, forward.p, i, k, p)
                _keep_best(backward.places, backward.p, k, i, p)
    return forward, backward, log_odds


def given_places(first: Member, second: Member) -> NDArray[np.int32] | None:
    """[base of the first]: the base of the second in the same column of the user's alignment, or -1."""
    if first.columns is None or second.columns is None:
        return None
    return np.where(second.columns, second.columns.cumsum() - 1, -1)[first.columns].astype(np.int32)


def as_given(first: Member, second: Member) -> Correspondence:
    """Just as the user's alignment has it, which also vouches that they are related."""
    forward, backward = given_places(first, second), given_places(second, first)
    assert forward is not None and backward is not None
    return Correspondence(Links.certain(forward), Links.certain(backward), np.inf)


def correspondence(first: Member, second: Member, earlier: Correspondence | None = None) -> Correspondence:
    """Without an `earlier` one, the user's alignment is not consulted, so that it cannot make two RNAs look related."""
    low, width = _band(first, second)
    band = _match_odds(first.bases, second.bases, first.states, second.states, low, width, ODDS)
    if earlier:
        pairs = ((member.pairs.i, member.pairs.j, member.pairs.p) for member in (first, second))
        _reward_shared_pairs(band, low, *pairs, len(second.bases), earlier.forward, ODDS.shared_pair)
        if (places := given_places(first, second)) is not None:
            rows = np.flatnonzero((places >= low) & (places < low + width))
            band[rows, places[rows] - low[rows]] *= _GUIDE_ODDS
    forward, backward, log_odds = _posteriors(band, low, len(second.bases), ODDS)
    return Correspondence(forward, backward, earlier.log_odds if earlier else log_odds)
