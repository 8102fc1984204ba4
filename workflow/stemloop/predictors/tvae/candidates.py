"""The pairs that TVAE chooses among, and what the loop model and the homology profiles say of each.

Stored networks were trained on them, so a change to a scale or a threshold needs new training.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, UNKNOWN, Bases
from stemloop.predictors.homology.domains import Domain
from stemloop.predictors.homology.library import ProfileLibrary
from stemloop.predictors.homology.search import Hits, project, search
from stemloop.predictors.tvae.evidence import Evidence, Folds, LoopEvidence, Matrix, guided_fold
from stemloop.predictors.tvae.features import PAIR_FEATURES, SUPPORT_FEATURES, BaseFeature, PairFeature, SupportFeature
from stemloop.runtime.jit import kernel
from stemloop.structure.pairs import MIN_SPAN

# About one in ten RNAs of held-out families has a profile that scores above this line.
_CHANCE_SCORE = 85
_CHANCE_SCORE_PER_BASE = 0.35
_LEAD_OF_A_RELATIVE = 0.7  # of its score; stands in where the best profile was not screened

# The hits are averaged under three weightings.
_BEST_HITS = 0
_MANY_HITS = 1
_COMPLETE_HITS = 2  # only profiles of complete structures, not of a family's consensus pairs
_SCORE_DECAY = (3.0, 15.0, 8.0)  # by weighting: the gap to the best score that costs a hit a factor of e
# Added to the sum of the weights, so that complete profiles count only if they are nearly as good as the best.
_WEIGHT_OF_NO_HIT = (1e-9, 1e-9, 0.02)

# A pair is a candidate if one source gives it more than this. The network can predict no other pair.
_KEEP_LOOP_PROBABILITY = 0.004
_KEEP_REFOLD_PROBABILITY = 0.06
_KEEP_PROFILE_SHARE = 0.06
_KEEP_FURTHER_PROBABILITY = 0.03  # under the Turner energies, or guided
_KEEP_KNOT_SHARE = 0.15
# Above these, so are the two pairs that would stack on it, which lets the network lengthen a helix.
_EXTEND_LOOP_PROBABILITY = 0.1
_EXTEND_REFOLD_PROBABILITY = 0.3
_EXTEND_PROFILE_SHARE = 0.3
_SHIFT_PROFILE_SHARE = 0.3  # above it, a projected mismatch may be misaligned, so canonical pairs beside it are kept

_LOOP_PROBABILITY_FLOOR = 1e-4  # keeps the logarithm finite
_REFOLD_PROBABILITY_FLOOR = 1e-3
_NEARBY = 3  # bases to either side of each end of a pair
_PROBED_AROUND = 2  # bases or pairs to either side
_LONGEST_STACK = 8  # pairs counted in each direction
_LONGEST_SPAN = 500  # bases; all longer spans have the same logarithm
_LONGEST_LENGTH = 512  # bases; likewise for the RNA
_END_DECAY = 8  # bases over which nearness to an end falls by a factor of e


@dataclass(frozen=True)
class Candidates:
    bases: Bases
    i: NDArray[np.int32]  # sorted by i, then j
    j: NDArray[np.int32]
    of_pairs: NDArray[np.float16]  # [pair, PairFeature]
    of_bases: NDArray[np.float16]  # [base, BaseFeature]
    support: NDArray[np.float32]  # [SupportFeature]: how well the best profiles fit the whole RNA
    family: str  # that of the best profile
    score: float


@kernel
def _project(hits: Hits, weights: NDArray[np.float64]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """From `weights` [weighting, hit], the shares that pair [weighting, i, j] and that are unpaired [weighting, i]."""
    n = hits.partners.shape[1]
    paired = np.zeros((len(weights), n, n), np.float32)
    free = np.zeros((len(weights), n), np.float32)
    for weighting in range(len(weights)):
        for hit, weight in enumerate(weights[weighting]):
            for i in range(n):
                if not np.isnan(hits.shares[hit, i]):
                    free[weighting, i] += weight * (1 - hits.shares[hit, i])
                    if hits.partners[hit, i] > i:
                        paired[weighting, i, hits.partners[hit, i]] += weight * hits.shares[hit, i]
    return paired, free


@kernel
def _select(bases: Bases, folds: Folds, projected: NDArray[np.float32], take_all: bool) -> NDArray[np.bool_]:
    """[i, j]: pairs that a source supports, those that extend their helices, and projected pairs shifted by one."""
    n, first, second = len(bases), folds.first, folds.second
    kept = np.zeros((n + 4, n + 4), np.bool_)  # a margin of two spares the checks at the ends
    for i in range(n):
        for j in range(i + 3, n):
            by_profiles = max(projected[_BEST_HITS, i, j], projected[_MANY_HITS, i, j], projected[_COMPLETE_HITS, i, j])
            kept[i + 2, j + 2] |= (
                take_all
                or first[i, j] > _KEEP_LOOP_PROBABILITY
                or second[i, j] > _KEEP_REFOLD_PROBABILITY
                or by_profiles > _KEEP_PROFILE_SHARE
                or max(folds.turner[i, j], folds.guided[i, j]) > _KEEP_FURTHER_PROBABILITY
                or folds.knot_share[i, j] > _KEEP_KNOT_SHARE
            )
            if (
                first[i, j] > _EXTEND_LOOP_PROBABILITY
                or second[i, j] > _EXTEND_REFOLD_PROBABILITY
                or by_profiles > _EXTEND_PROFILE_SHARE
            ):
                kept[i + 1, j + 3] = kept[i + 3, j + 1] = True
            if by_profiles > _SHIFT_PROFILE_SHARE and not CAN_PAIR[bases[i], bases[j]]:
                for k, m in ((i - 1, j), (i + 1, j), (i, j - 1), (i, j + 1)):
                    kept[k + 2, m + 2] |= k >= 0 and m < n and CAN_PAIR[bases[k], bases[m]]
    for i in range(n):
        kept[i + 2, : i + 2 + MIN_SPAN - 1] = False
        if bases[i] >= UNKNOWN:
            kept[i + 2, :] = kept[:, i + 2] = False
    return kept[2:-2, 2:-2]


@kernel
def _crossing(matrix: Matrix, i: NDArray, j: NDArray) -> NDArray[np.float32]:
    """[pair]: the summed probability in `matrix` [i, j] of the pairs that cross it, from a summed-area table."""
    n = len(matrix)
    sums = np.zeros((n + 1, n + 1), np.float32)
    for row in range(n):
        running = np.float32(0)
        for column in range(n):
            running += matrix[row, column]
            sums[row + 1, column + 1] = sums[row, column + 1] + running
    crossing = np.empty(len(i), np.float32)
    for k in range(len(i)):
        from_before = sums[i[k], j[k]] - sums[i[k], i[k] + 1]
        to_after = sums[j[k], n] - sums[i[k] + 1, n] - sums[j[k], j[k] + 1] + sums[i[k] + 1, j[k] + 1]
        crossing[k] = max(from_before + to_after, 0)
    return crossing


@kernel
def _describe_pairs(
    bases: Bases, folds: Folds, projected: NDArray[np.float32], probing: NDArray[np.float64], i: NDArray, j: NDArray
) -> Matrix:
    """[pair, PairFeature] of the pairs (i, j). `projected` is [weighting, i, j], and `probing` [base]."""
    n, first, second = len(bases), folds.first, folds.second
    features = np.empty((len(i), PAIR_FEATURES), np.float32)
    loop_crossing = np.log1p(_crossing(first, i, j)) / 2
    profile_crossing = np.log1p(_crossing(projected[_MANY_HITS], i, j)) / 2
    for k in range(len(i)):
        a, b = i[k], j[k]
        row = features[k]
        row[PairFeature.LOOP_PROBABILITY] = first[a, b]
        row[PairFeature.LOOP_LOG_PROBABILITY] = np.log(first[a, b] + _LOOP_PROBABILITY_FLOOR) / 5 + 1
        row[PairFeature.REFOLD_PROBABILITY] = second[a, b]
        row[PairFeature.REFOLD_LOG_PROBABILITY] = np.log(second[a, b] + _REFOLD_PROBABILITY_FLOOR) / 5 + 1
        row[PairFeature.BEST_HITS_SHARE] = projected[_BEST_HITS, a, b]
        row[PairFeature.MANY_HITS_SHARE] = projected[_MANY_HITS, a, b]
        row[PairFeature.COMPLETE_HITS_SHARE] = projected[_COMPLETE_HITS, a, b]
        row[PairFeature.NEARBY_SHARE] = 0
        for near_a in range(max(a - _NEARBY, 0), min(a + _NEARBY + 1, n)):
            for near_b in range(max(b - _NEARBY, 0), min(b + _NEARBY + 1, n)):
                row[PairFeature.NEARBY_SHARE] += projected[_MANY_HITS, near_a, near_b] / (2 * _NEARBY + 1)
        row[PairFeature.LOOP_CROSSING] = loop_crossing[k]
        row[PairFeature.PROFILE_CROSSING] = profile_crossing[k]
        inward = outward = 0
        while (
            inward < _LONGEST_STACK
            and b - a - 2 * inward > MIN_SPAN + 1
            and CAN_PAIR[bases[a + inward + 1], bases[b - inward - 1]]
        ):
            inward += 1
        while outward < min(_LONGEST_STACK, a, n - 1 - b) and CAN_PAIR[bases[a - outward - 1], bases[b + outward + 1]]:
            outward += 1
        row[PairFeature.STACK_INWARD] = inward / 4
        row[PairFeature.STACK_OUTWARD] = outward / 4
        row[PairFeature.IS_CANONICAL] = CAN_PAIR[bases[a], bases[b]]
        row[PairFeature.LOG_SPAN] = np.log(min(b - a, _LONGEST_SPAN)) / 3 - 1
        row[PairFeature.RELATIVE_SPAN] = (b - a) / n
        row[PairFeature.INVERSE_SPAN] = 1 / (b - a - 2)
        row[PairFeature.TURNER_PROBABILITY] = folds.turner[a, b]
        row[PairFeature.TURNER_LOG_PROBABILITY] = np.log(folds.turner[a, b] + _LOOP_PROBABILITY_FLOOR) / 5 + 1
        row[PairFeature.GUIDED_PROBABILITY] = folds.guided[a, b]
        row[PairFeature.GUIDED_LOG_PROBABILITY] = np.log(folds.guided[a, b] + _LOOP_PROBABILITY_FLOOR) / 5 + 1
        row[PairFeature.KNOT_MARGIN] = folds.knot_margin[a, b]
        row[PairFeature.KNOT_SHARE] = folds.knot_share[a, b]
        row[PairFeature.HELIX_SCORE] = folds.helix_score[a, b]
        row[PairFeature.PROBING] = probing[a] + probing[b]
        steps = range(-min(outward, _PROBED_AROUND), min(inward, _PROBED_AROUND) + 1)
        row[PairFeature.PROBING_OF_HELIX] = sum([probing[a + step] + probing[b - step] for step in steps]) / 4
    return features


def _describe_bases(
    folds: Folds,
    probing: NDArray[np.float64],
    hits: Hits,
    weights: NDArray[np.float64],
    projected: NDArray[np.float32],
    free: Matrix,
) -> NDArray[np.float16]:
    """[base, BaseFeature]. `weights` is [weighting, hit]; `projected` and `free` are as `_project` gives them."""
    length = len(folds.first)
    places = np.arange(length)
    hit_weights = weights[_MANY_HITS].astype(np.float32)
    columns = {
        BaseFeature.LOOP_OPENS: folds.first.sum(axis=1),
        BaseFeature.LOOP_CLOSES: folds.first.sum(axis=0),
        BaseFeature.REFOLD_PAIRED: folds.second.sum(axis=1) + folds.second.sum(axis=0),
        BaseFeature.BEST_HITS_UNPAIRED: free[_BEST_HITS],
        BaseFeature.MANY_HITS_UNPAIRED: free[_MANY_HITS],
        BaseFeature.COMPLETE_HITS_UNPAIRED: free[_COMPLETE_HITS],
        BaseFeature.PROFILE_OPENS: projected[_MANY_HITS].sum(axis=1),
        BaseFeature.PROFILE_CLOSES: projected[_MANY_HITS].sum(axis=0),
        BaseFeature.ALIGNED: hit_weights @ ~np.isnan(hits.shares),
        BaseFeature.MATCH: hit_weights @ hits.matches,
        BaseFeature.NEAR_5_PRIME_END: np.exp(-places / _END_DECAY),
        BaseFeature.NEAR_3_PRIME_END: np.exp(-places[::-1] / _END_DECAY),
        BaseFeature.LOG_LENGTH: np.full(length, np.log(min(length, _LONGEST_LENGTH) / 100)),
        BaseFeature.TURNER_PAIRED: folds.turner.sum(axis=1) + folds.turner.sum(axis=0),
        BaseFeature.GUIDED_PAIRED: folds.guided.sum(axis=1) + folds.guided.sum(axis=0),
        BaseFeature.PROBING: 2 * probing,
        BaseFeature.PROBING_AROUND: np.convolve(probing, np.full(2 * _PROBED_AROUND + 1, 0.5))[
            _PROBED_AROUND:-_PROBED_AROUND
        ],
    }
    return np.array([columns[feature] for feature in BaseFeature], np.float16).T


def _support(hits: Hits, lead: float, length: int, is_complete: NDArray[np.bool_]) -> NDArray[np.float32]:
    if not len(hits.scores):
        return np.zeros(SUPPORT_FEATURES, np.float32)
    best = hits.scores[0]
    values = {
        SupportFeature.SCORE_PER_BASE: best / length,
        SupportFeature.SCORE: np.arcsinh(best / 50),
        SupportFeature.LEAD_PER_BASE: 2 * lead / length,
        SupportFeature.LEAD: np.arcsinh(lead / 20),
        SupportFeature.COMPLETE_SCORE_PER_BASE: hits.scores[is_complete].max(initial=0) / length,
        SupportFeature.BEST_IS_COMPLETE: is_complete[0],
    }
    return np.array([values[feature] for feature in SupportFeature], np.float32)


def _chance_score(length: int) -> float:
    return _CHANCE_SCORE + _CHANCE_SCORE_PER_BASE * length


def find_candidates(
    loops: LoopEvidence, evidence: Evidence, hidden: Collection[str] = (), domain: Domain | None = None
) -> Candidates:
    """Search the library, select pairs and describe them.

    `hidden` names families whose profiles are passed over. `domain` is what the search for families found.
    """
    bases, folds, library = loops.bases, loops.folds, evidence.library
    hits, lead = search(bases, folds.first, library, hidden, domain.families if domain else ())
    further = domain.profiles if domain else None
    if further:
        library = ProfileLibrary.join([library.take(hits.profiles.tolist()), further])
        hits = project(bases, folds.first, library, np.arange(len(library.families)))
        lead = max(lead, _LEAD_OF_A_RELATIVE * hits.scores[0])
    if len(bases) > _LONGEST_LENGTH and further:
        # The network never saw such scores, so it gets those of a shorter RNA that fits as well.
        scale = _LONGEST_LENGTH / len(bases)
        hits, lead = hits._replace(scores=scale * hits.scores), scale * lead
    is_complete = library.is_complete[hits.profiles]
    gaps = hits.scores - hits.scores[:1]
    weights = np.exp(gaps / np.array(_SCORE_DECAY)[:, None])
    weights[_COMPLETE_HITS] *= is_complete
    weights /= weights.sum(axis=1, keepdims=True) + np.array(_WEIGHT_OF_NO_HIT)[:, None]
    projected, free = _project(hits, weights)
    scored_length = min(len(bases), _LONGEST_LENGTH) if further else len(bases)
    trust = np.clip(2 * hits.scores.max(initial=0) / _chance_score(scored_length) - 1, 0, 1)
    folds = folds._replace(guided=guided_fold(loops, evidence, np.float32(trust) * projected[_BEST_HITS]))
    is_candidate = _select(bases, folds, projected, evidence.take_all)
    i, j = (index.astype(np.int32) for index in np.nonzero(is_candidate))
    return Candidates(
        bases,
        i,
        j,
        _describe_pairs(bases, folds, projected, loops.probing, i, j).astype(np.float16),
        _describe_bases(folds, loops.probing, hits, weights, projected, free),
        _support(hits, lead, scored_length, is_complete),
        library.families[hits.profiles[0]] if len(hits.profiles) else "",
        float(hits.scores[0]) if len(hits.profiles) else 0.0,
    )


def supporting_family(candidates: Candidates) -> str:
    """The best profile's family, or "" unless it scores above what unrelated families reach by chance."""
    return candidates.family if candidates.score >= _chance_score(len(candidates.bases)) else ""
