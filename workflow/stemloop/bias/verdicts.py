"""Is a target biased, by what, and where? The tests count fragments, each once, and never overlapping k-mers."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

import numpy as np
import pandas as pd
from scipy import stats

from stemloop.bias.coverage import TargetCoverage
from stemloop.bias.estimates import Estimate, Slope, Unevenness, fit_slope
from stemloop.bias.features import Floats, centred_means, is_gc, mfe_by_base
from stemloop.bias.priming import base_preferences, priming_scores

FACTORS = ("any", "hexamer", "gc", "structure", "position")
BIASED = "biased"
NOT_FOUND = "no bias found"
INCONCLUSIVE = "inconclusive"
TOO_THIN = "too thin to test"

_FEWEST_POSITIONS = 100  # with fewer, read starts are too thin to test
_BIN_BASES = 50  # at least, on average, in a bin
_BIN_FRAGMENTS = 10  # likewise
_PRIMING_BLOCK = 50  # bases; preferences are learnt on every other block
_RULED_OUT_FOLD = 2.0  # "no bias found" needs an interval that excludes this much
_REGION_FOLD = 1.5  # the change, up or down, from which a region is reported

Fits = dict[str, Slope | Unevenness | None]


@dataclass(frozen=True)
class Track:
    """Independent fragments along a target, with what may explain them."""

    places: np.ndarray
    counts: Floats
    expected: Floats
    causes: dict[str, Floats]
    bins: np.ndarray

    def binned(self) -> tuple[Floats, Floats]:
        return np.bincount(self.bins, self.counts), np.bincount(self.bins, self.expected)


def _causes_by_start(coverage: TargetCoverage, span: int) -> dict[str, Floats]:
    """[strand, p]: what the `span` bases from each start are like, and the place of their middle."""
    bases = coverage.target.bases
    assert bases is not None
    ahead = np.minimum(np.arange(len(bases)) + span // 2, len(bases) - 1)
    middles = np.array([ahead, len(bases) - 1 - ahead])
    structure = -centred_means(mfe_by_base(coverage.target.mfe, len(bases)), span - len(coverage.target.kmers[0]) + 1)
    return {"gc": centred_means(is_gc(bases), span)[middles], "structure": structure[middles], "position": middles}


def fragment_track(coverage: TargetCoverage, span: int) -> Track:
    """Fragments by their middle, so that both strands fall on one line. `span` is the length known of each."""
    if coverage.first_reads is None:
        # Spike-ins have no order. In a random one, a shift of the residuals is a permutation.
        order = np.random.default_rng(0).permutation(len(coverage.counts))
        causes = {"gc": coverage.target.gc[order], "structure": -coverage.target.mfe[order]}
        per_bin = max(_BIN_FRAGMENTS * len(order) / max(coverage.counts.sum(), 1), 1)
        return Track(
            order,
            coverage.counts[order] * 1.0,
            coverage.expected[order],
            causes,
            (np.arange(len(order)) / per_bin).astype(int),
        )
    judged = coverage.first_reads.expected > 0
    by_start = {name: values[judged] for name, values in _causes_by_start(coverage, span).items()}
    places, first, which = np.unique(by_start["position"], return_index=True, return_inverse=True)
    counts, expected = (np.bincount(which, values[judged]) for values in vars(coverage.first_reads).values())
    bin_count = max(min(len(places) // _BIN_BASES, int(counts.sum()) // _BIN_FRAGMENTS), 1)
    bins = ((np.cumsum(expected) - expected / 2) * bin_count / max(expected.sum(), 1e-9)).astype(int)
    causes = {name: values[first] * 1.0 for name, values in by_start.items()}
    return Track(places, counts, expected, causes, np.unique(bins, return_inverse=True)[1])


def _is_for_learning(coverage: TargetCoverage) -> np.ndarray:
    """Half of each target teaches the priming preference and the other half tests it."""
    assert coverage.first_reads is not None
    blocks = np.arange(coverage.first_reads.observed.shape[1]) // _PRIMING_BLOCK % 2 == 0
    return np.array([blocks, blocks]) | (not coverage.target.is_reported)


def _fit_priming(coverage: TargetCoverage, preferences: Floats, span: int) -> Slope | None:
    assert coverage.first_reads is not None and coverage.target.bases is not None
    kept = ~_is_for_learning(coverage) & (coverage.first_reads.expected > 0)
    if not coverage.first_reads.observed[kept].any():
        return None
    causes = _causes_by_start(coverage, span)
    scores = priming_scores(coverage.target.bases, preferences)
    held_fixed = [causes["gc"][kept], causes["position"][kept] * 1.0]
    return fit_slope(coverage.first_reads.observed[kept], coverage.first_reads.expected[kept], scores[kept], held_fixed)


def _fit_track(track: Track) -> Fits:
    fits: Fits = {"any": None}
    if track.bins[-1] > 0:
        fits["any"] = Unevenness.of(*track.binned())
    # Structure follows GC closely, so it is credited only with what GC leaves; GC keeps what they share.
    for cause, others in (("gc", ["position"]), ("structure", ["gc", "position"]), ("position", ["gc"])):
        if cause in track.causes:
            held_fixed = [track.causes[name] for name in others if name in track.causes]
            fits[cause] = fit_slope(track.counts, track.expected, track.causes[cause], held_fixed)
    return fits


def _with_verdicts(rows: list[dict], group: str | None, alpha: float) -> pd.DataFrame:
    """Add q values within each group, and the verdicts."""
    table = pd.DataFrame(rows).reindex(
        columns=[*dict.fromkeys([*rows[0], *(field.name for field in fields(Estimate))])]
    )
    tested = table.dropna(subset="p")
    groups = tested.groupby(tested[group] if group else np.zeros(len(tested)))
    table["q"] = groups["p"].transform(stats.false_discovery_control)
    is_small = (table["low"] > 1 / _RULED_OUT_FOLD) & (table["high"] < _RULED_OUT_FOLD)
    outcomes = [table.pop("is_thin"), table["q"] < alpha, is_small]
    table["verdict"] = np.select(outcomes, [TOO_THIN, BIASED, NOT_FOUND], INCONCLUSIVE)
    return table


def _regions(track: Track, alpha: float) -> list[dict]:
    """Runs of bins that stand out from the target's median bin, by exact Poisson tests."""
    counts, expected = track.binned()
    expected = expected * max(np.median(counts / expected), 0.2)
    p = np.minimum(2 * np.minimum(stats.poisson.cdf(counts, expected), stats.poisson.sf(counts - 1, expected)), 1)
    q = stats.false_discovery_control(p)
    folds = counts / expected
    signs = (q < alpha) * ((folds >= _REGION_FOLD) * 1 - (folds <= 1 / _REGION_FOLD))
    regions = []
    for run in np.split(np.arange(len(signs)), np.flatnonzero(np.diff(signs)) + 1):
        if signs[run[0]]:
            seen = counts[run].sum()
            due = expected[run].sum()
            places = track.places[np.isin(track.bins, run)]
            low, high = np.nan_to_num(stats.gamma.ppf([0.025, 0.975], [seen, seen + 1])) / due
            span = {"start": places[0] + 1, "end": places[-1] + 1}
            regions.append(span | {"fold": seen / due, "low": low, "high": high, "q": q[run].min()})
    return regions


def judge_sample(
    coverages: Sequence[TargetCoverage], span: int, min_fragments: int, alpha: float
) -> dict[str, pd.DataFrame]:
    """The tables `tests` (by target), `verdicts` (all targets pooled) and `regions`."""
    has_starts = coverages[0].first_reads is not None
    preferences = base_preferences(coverages, [*map(_is_for_learning, coverages)]) if has_starts else None
    factors = FACTORS if has_starts else ("any", "gc", "structure")
    tests = []
    regions = []
    fitted = {factor: [] for factor in factors}  # type: ignore[var-annotated]
    for coverage in (coverage for coverage in coverages if coverage.target.is_reported):
        track = fragment_track(coverage, span)
        name = {"transcript": coverage.target.model.id}
        is_thin = track.counts.sum() < min_fragments or (has_starts and len(track.places) < _FEWEST_POSITIONS)
        fits = {} if is_thin else _fit_track(track)
        if preferences is not None and not is_thin:
            fits["hexamer"] = _fit_priming(coverage, preferences, span)
            regions += [name | region for region in _regions(track, alpha)]
        for factor in factors:
            row = name | {"factor": factor, "fragments": round(track.counts.sum()), "is_thin": is_thin}
            if fit := fits.get(factor):
                fitted[factor].append(fit)
                row |= asdict(fit.estimate())
            tests.append(row)
    all_thin = all(row["is_thin"] for row in tests)
    pooled = [
        {"factor": factor, "targets": len(fits), "is_thin": all_thin}
        | (asdict(fits[0].pool(fits).estimate()) if fits else {})
        for factor, fits in fitted.items()
    ]
    return {
        "tests": _with_verdicts(tests, "factor", alpha),
        "verdicts": _with_verdicts(pooled, None, alpha),
        "regions": pd.DataFrame(regions, columns=["transcript", "start", "end", "fold", "low", "high", "q"]),
    }
