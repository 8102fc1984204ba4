"""Is a target biased, and by what? The tests count fragments, each once, and never overlapping k-mers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

import numpy as np
import pandas as pd
from scipy import stats

from stemloop.bias.coverage import Target, TargetCoverage
from stemloop.bias.estimates import Estimate, Slope, Unevenness, decile_gap, even_bins, fit_slope
from stemloop.bias.features import Floats, is_gc, window_means
from stemloop.bias.fragment_model import FragmentModel
from stemloop.bias.priming import base_preferences, far_end_weights, priming_scores, start_weights

FACTORS = ("any", "hexamer", "gc", "structure", "position")
BIASED = "biased"
NOT_FOUND = "no bias found"
INCONCLUSIVE = "inconclusive"
TOO_THIN = "too thin to test"

_FEWEST_POSITIONS = 100  # with fewer, read starts are too thin to test
_PRIMING_BLOCK = 50  # bases; preferences are learnt on every other block
RULED_OUT_FOLD = 2.0  # "no bias found" needs an interval that excludes this much

Fits = dict[str, Slope | Unevenness | None]


@dataclass(frozen=True)
class Track:
    """Fragments along a target, with what may explain them."""

    counts: Floats
    expected: Floats
    primed: Floats  # what is expected once priming is allowed for
    causes: dict[str, Floats]
    gaps: dict[str, float]  # each cause's range among fragments
    bins: np.ndarray


def _causes_by_start(target: Target, lengths: np.ndarray) -> tuple[dict[str, Floats], dict[str, float]]:
    """[strand, p]: the mean of each cause over the fragments that start there; and its range among fragments.

    A slope on that mean is the slope on the cause itself, though a single read leaves its fragment's length open.
    """
    assert target.bases is not None
    length, k = len(target.bases), len(target.kmers[0])
    sizes = np.clip(lengths, k, length)
    by_size = {
        "gc": [window_means(is_gc(target.bases), size) for size in sizes],
        "structure": [window_means(-target.mfe, size - k + 1) for size in sizes],
        "position": [np.linspace(0, 1, length - size + 1) for size in sizes],
    }
    fitting = np.maximum((np.arange(length) <= length - sizes[:, None]).sum(axis=0), 1)
    means = {
        cause: np.sum([np.pad([own, own[::-1]], ((0, 0), (0, length - len(own)))) for own in values], axis=0) / fitting
        for cause, values in by_size.items()
    }
    return means, {cause: decile_gap(np.concatenate(values)) for cause, values in by_size.items()}


def _pool_track(coverage: TargetCoverage) -> Track:
    """Spike-ins have no order. In a random one, a shift of the residuals is a permutation."""
    order = np.random.default_rng(0).permutation(len(coverage.counts))
    causes = {"gc": coverage.target.gc[order], "structure": -coverage.target.mfe[order]}
    counts, expected = coverage.counts[order] * 1.0, coverage.expected[order]
    gaps = {cause: decile_gap(values) for cause, values in causes.items()}
    return Track(counts, expected, expected, causes, gaps, even_bins(counts, expected, 1))


def _fragment_track(coverage: TargetCoverage, model: FragmentModel) -> Track:
    """Fragments by their middle, so that both strands fall on one line."""
    starts, bases = coverage.first_reads, coverage.target.bases
    assert starts is not None and bases is not None
    judged, ahead = starts.expected > 0, np.arange(len(bases)) + int(np.median(model.lengths)) // 2
    which = np.unique(np.array([ahead, len(bases) - 1 - ahead])[judged], return_inverse=True)[1]
    weights = start_weights(bases, model.preferences)
    by_start = starts.expected * weights * far_end_weights(weights, model.lengths)
    counts, expected, primed = (np.bincount(which, own[judged]) for own in (starts.observed, starts.expected, by_start))
    means, gaps = _causes_by_start(coverage.target, model.lengths)
    causes = {cause: np.bincount(which, (values * by_start)[judged]) / primed for cause, values in means.items()}
    return Track(counts, expected, primed, causes, gaps, even_bins(counts, expected))


def _is_for_learning(coverage: TargetCoverage) -> np.ndarray:
    """Half of each target teaches the priming preference and the other half tests it."""
    assert coverage.first_reads is not None
    blocks = np.arange(coverage.first_reads.observed.shape[1]) // _PRIMING_BLOCK % 2 == 0
    return np.array([blocks, blocks]) | (not coverage.target.is_reported)


def _fit_priming(coverage: TargetCoverage, preferences: Floats, lengths: np.ndarray) -> Slope | None:
    assert coverage.first_reads is not None and coverage.target.bases is not None
    kept = ~_is_for_learning(coverage) & (coverage.first_reads.expected > 0)
    if not coverage.first_reads.observed[kept].any():
        return None
    scores = priming_scores(coverage.target.bases, preferences)
    held_fixed = [values[kept] for values in _causes_by_start(coverage.target, lengths)[0].values()]
    return fit_slope(coverage.first_reads.observed[kept], coverage.first_reads.expected[kept], scores[kept], held_fixed)


def _fit_track(track: Track, has_order: bool) -> Fits:
    fits: Fits = {}
    if track.bins[-1] > 0:
        fits["any"] = (Unevenness.along if has_order else Unevenness.of)(track.counts, track.expected, track.bins)
    for cause, values in track.causes.items():
        others = [other for name, other in track.causes.items() if name != cause]
        slope = fit_slope(track.counts, track.primed, values, others)
        fits[cause] = slope and slope.times(track.gaps[cause] / decile_gap(values))
    return fits


def _with_verdicts(rows: list[dict], group: str | None, alpha: float) -> pd.DataFrame:
    """Add q values within each group, and the verdicts."""
    table = pd.DataFrame(rows).reindex(
        columns=[*dict.fromkeys([*rows[0], *(field.name for field in fields(Estimate))])]
    )
    tested = table.dropna(subset="p")
    groups = tested.groupby(tested[group] if group else np.zeros(len(tested)))
    table["q"] = groups["p"].transform(stats.false_discovery_control)
    is_small = (table["low"] > 1 / RULED_OUT_FOLD) & (table["high"] < RULED_OUT_FOLD)
    outcomes = [table.pop("is_thin"), table["q"] < alpha, is_small]
    table["verdict"] = np.select(outcomes, [TOO_THIN, BIASED, NOT_FOUND], INCONCLUSIVE)
    return table


def judge_targets(
    coverages: Sequence[TargetCoverage], model: FragmentModel | None, min_fragments: int, alpha: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The tests of each target, and of all pooled. Spike-ins have no `model`."""
    has_starts = model is not None
    preferences = base_preferences(coverages, [*map(_is_for_learning, coverages)]) if has_starts else None
    factors = FACTORS if has_starts else ("any", "gc", "structure")
    tests = []
    fitted = {factor: [] for factor in factors}  # type: ignore[var-annotated]
    for coverage in (coverage for coverage in coverages if coverage.target.is_reported):
        track = _fragment_track(coverage, model) if model else _pool_track(coverage)
        name = {"transcript": coverage.target.model.id}
        is_thin = track.counts.sum() < min_fragments or (has_starts and len(track.counts) < _FEWEST_POSITIONS)
        fits = {} if is_thin else _fit_track(track, has_starts)
        if model and preferences is not None and not is_thin:
            fits["hexamer"] = _fit_priming(coverage, preferences, model.lengths)
        for factor in factors:
            row = name | {"factor": factor, "fragments": round(track.counts.sum()), "is_thin": is_thin}
            if fit := fits.get(factor):
                fitted[factor].append(fit)
                row |= asdict(fit.estimate())
            tests.append(row)
    all_thin = all(row["is_thin"] for row in tests)
    pooled = [
        {"factor": factor, "genes": len(fits), "is_thin": all_thin}
        | (asdict(fits[0].pool(fits).estimate()) if fits else {})
        for factor, fits in fitted.items()
    ]
    return _with_verdicts(tests, "factor", alpha), _with_verdicts(pooled, None, alpha)
