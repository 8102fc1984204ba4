"""Effect sizes with intervals and P values, for counts that are dependent along a transcript.

Every effect is a fold change from the 10th to the 90th percentile of its cause.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from stemloop.bias.features import Floats

_DECILE_GAP = 2 * stats.norm.ppf(0.9)  # from the 10th to the 90th percentile, in standard deviations
_LARGEST_LOG_FOLD = math.log(1e6)
_BIN_BASES = 50  # at least, on average, in a bin
_BIN_FRAGMENTS = 10  # likewise


@dataclass(frozen=True)
class Estimate:
    fold: float
    low: float  # the 95% interval
    high: float
    p: float


@dataclass(frozen=True)
class Slope:
    log_fold: float
    variance: float
    freedom: float
    weight: float  # for pooling; it must not depend on the variance, or lucky small ones would dominate

    def estimate(self) -> Estimate:
        error = math.sqrt(self.variance)
        reach = error * stats.t.ppf(0.975, self.freedom)
        folds = np.exp(np.clip(self.log_fold + np.array([0, -reach, reach]), -_LARGEST_LOG_FOLD, _LARGEST_LOG_FOLD))
        return Estimate(folds[0], folds[1], folds[2], 2 * stats.t.sf(abs(self.log_fold) / error, self.freedom))

    def times(self, factor: float) -> "Slope":
        return Slope(self.log_fold * factor, self.variance * factor**2, self.freedom, self.weight / factor)

    @staticmethod
    def pool(slopes: Sequence["Slope"]) -> "Slope":
        log_folds, variances, freedoms, weights = np.array([[*vars(slope).values()] for slope in slopes]).T
        shares = weights / weights.sum()
        parts = shares**2 * variances
        return Slope(shares @ log_folds, parts.sum(), parts.sum() ** 2 / (parts**2 / freedoms).sum(), weights.sum())


def decile_gap(values: Floats) -> float:
    """From the 10th to the 90th percentile; or the standard deviation, where most values are the same."""
    low, high = np.quantile(values, [0.1, 0.9])
    return float(max(high - low, values.std()))


def typical_gap(by_transcript: Iterable[Floats]) -> float:
    """The decile gap of values about their own transcript's mean."""
    return max(decile_gap(np.concatenate([values - values.mean() for values in by_transcript])), 1e-6)


def in_decile_gaps(values: Floats) -> Floats | None:
    """The values, centred, in units of their 10th-to-90th percentile range. None if they do not vary."""
    return (values - values.mean()) / gap if (gap := decile_gap(values)) > 1e-9 else None


def _fit_poisson(counts: Floats, expected: Floats, design: Floats) -> tuple[Floats, Floats]:
    coefficients = np.zeros(design.shape[1])
    for _ in range(50):
        fitted = expected * np.exp(design @ coefficients)
        information = design.T @ (design * fitted[:, None]) + 1e-6 * np.eye(len(coefficients))
        step = np.linalg.solve(information, design.T @ (counts - fitted))
        coefficients += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-7:
            break
    return coefficients, expected * np.exp(design @ coefficients)


def fit_slope(counts: Floats, expected: Floats, cause: Floats, held_fixed: Sequence[Floats]) -> Slope | None:
    """Poisson regression of counts on a cause. None if the cause does not vary apart from those held fixed.

    Its variance is that of the score over every circular shift of the residuals along the transcript. A shift keeps
    all dependence between neighbours, and breaks only the link to the cause. A smooth cause has few independent
    stretches to judge by, which the degrees of freedom reflect.
    """
    if (scaled := in_decile_gaps(cause)) is None:
        return None
    others = [column for column in map(in_decile_gaps, held_fixed) if column is not None]
    design = np.column_stack([np.ones(len(counts)), *others, scaled])
    if len(counts) < 3 * design.shape[1] or np.linalg.matrix_rank(design, tol=1e-6) < design.shape[1]:
        return None
    coefficients, fitted = _fit_poisson(counts, expected * counts.sum() / expected.sum(), design)
    fitted = np.maximum(fitted, 1e-12)
    basis, triangle = np.linalg.qr(design * np.sqrt(fitted)[:, None])
    spectra = np.fft.fft(basis, axis=0, norm="ortho")
    leverage = (np.abs(spectra) ** 2).sum(axis=1)
    # Fitting takes its share of each frequency out of the residuals; dividing by what is left restores it.
    weights = np.abs(spectra[:, -1]) ** 2 / np.maximum(1 - leverage, 0.01)
    residual_power = np.abs(np.fft.fft((counts - fitted) / np.sqrt(fitted), norm="ortho")) ** 2
    variance = max(weights @ residual_power / triangle[-1, -1] ** 2, 1e-12)
    # Satterthwaite's degrees of freedom for that quadratic form, after Bell and McCaffrey (2002).
    overlap = (spectra.conj().T * weights) @ spectra
    freedom = (weights @ (1 - leverage)) ** 2 / (weights**2 @ (1 - 2 * leverage) + (np.abs(overlap) ** 2).sum())
    return Slope(coefficients[-1], variance, freedom, abs(triangle[-1, -1]))


def even_bins(counts: Floats, expected: Floats, bases: int = _BIN_BASES) -> np.ndarray:
    """Each position's bin. The bins expect about equally many fragments."""
    count = max(min(len(counts) // bases, int(counts.sum()) // _BIN_FRAGMENTS), 1)
    bins = ((np.cumsum(expected) - expected / 2) * count / max(expected.sum(), 1e-9)).astype(int)
    return np.unique(bins, return_inverse=True)[1]


def clumping(counts: Floats, expected: Floats) -> float:
    """How many times Poisson's variance the counts have from one base to the next. PCR duplicates raise it."""
    residuals = counts - expected
    return max(float((np.diff(residuals) ** 2).sum() / max((expected[1:] + expected[:-1]).sum(), 1e-9)), 0.5)


def unevenness_fold(variance: Floats) -> Floats:
    """Between efficient and inefficient stretches, if efficiency is log-normal with mean 1 and this variance."""
    return np.exp(_DECILE_GAP * np.sqrt(np.log1p(np.maximum(variance, 0))))


@dataclass(frozen=True)
class Unevenness:
    """Pearson's statistic over bins of independent fragments."""

    statistic: float
    freedom: float
    fragments: float

    @classmethod
    def of(cls, counts: Floats, expected: Floats, bins: np.ndarray, copies: float = 1) -> "Unevenness":
        """`copies` of a fragment count as one."""
        seen, due = np.bincount(bins, counts) / copies, np.bincount(bins, expected) / copies
        return cls(((seen - due) ** 2 / due).sum(), len(seen) - 1, seen.sum())

    @classmethod
    def along(cls, counts: Floats, expected: Floats, bins: np.ndarray) -> "Unevenness":
        """How much more a transcript's stretches differ than its neighbouring bases do."""
        return cls.of(counts, expected, bins, clumping(counts, expected))

    def estimate(self) -> Estimate:
        typical = np.array([self.freedom, *stats.chi2.ppf([0.975, 0.025], self.freedom)])
        folds = unevenness_fold((self.statistic / typical - 1) * self.freedom / self.fragments)
        return Estimate(folds[0], folds[1], folds[2], stats.chi2.sf(self.statistic, self.freedom))

    @staticmethod
    def pool(parts: Sequence["Unevenness"]) -> "Unevenness":
        return Unevenness(*np.sum([[*vars(part).values()] for part in parts], axis=0))
