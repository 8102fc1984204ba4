"""The VAE-GMM paper's comparison of modelling and sequencing counts, over GC classes, MFE classes and clusters."""

import warnings

import numpy as np
import pandas as pd
from scipy import optimize, stats

from stemloop.bias.coverage import TargetCoverage
from stemloop.bias.features import Floats

_SHIFTS = 499  # circular shifts that make up the null distribution
_RANDOM_CLUSTERINGS = 100


def _cumulative_gaussian(x: Floats, offset: float, area: float, centre: float, width: float) -> Floats:
    return offset + area * stats.norm.cdf(x, centre, abs(width))


def r_squared(observed: Floats, fitted: Floats) -> float:
    """The share of the variance that the fit explains, or NaN if there is none."""
    total = ((observed - observed.mean()) ** 2).sum()
    return float(1 - ((observed - fitted) ** 2).sum() / total) if total else np.nan


def fit_gaussians(x: Floats, modelling: Floats, sequencing: Floats) -> tuple[Floats, Floats, dict[str, float]]:
    """Fit the cumulative modelling counts freely, then the sequencing counts with that centre and width held."""
    unfitted = np.full(len(x), np.nan)
    if len(x) < 5:
        return unfitted, unfitted, dict.fromkeys(("centre", "width", "modelling_r2", "sequencing_r2"), np.nan)
    free, fixed = np.cumsum(modelling) / modelling.sum(), np.cumsum(sequencing)
    mean = np.average(x, weights=modelling)
    guess = [0, 1, mean, np.sqrt(np.average((x - mean) ** 2, weights=modelling))]
    *_, centre, width = best = optimize.least_squares(
        lambda p: _cumulative_gaussian(x, *p) - free, guess, method="lm"
    ).x
    design = np.column_stack([np.ones(len(x)), _cumulative_gaussian(x, 0, 1, centre, width)])
    free_fit, fixed_fit = _cumulative_gaussian(x, *best), design @ np.linalg.lstsq(design, fixed)[0]
    figures = {"modelling_r2": r_squared(free, free_fit), "sequencing_r2": r_squared(fixed, fixed_fit)}
    return free_fit * modelling.sum(), fixed_fit, {"centre": centre, "width": abs(width)} | figures


def _shift_test(coverage: TargetCoverage, classes: np.ndarray) -> tuple[float, float]:
    """The K-S distance of sequencing from expected counts, and its rank among circular shifts of the residuals."""
    kept = np.flatnonzero(coverage.expected > 0)
    if coverage.target.bases is None:
        kept = np.random.default_rng(0).permutation(kept)
    spread = np.sqrt(coverage.expected[kept])
    classes = classes[kept]
    residuals = (coverage.counts[kept] - spread**2) / spread
    due = np.cumsum(np.bincount(classes, spread**2))
    distances = []
    for shift in np.unique(np.arange(_SHIFTS + 1) * len(kept) // (_SHIFTS + 1)):
        excess = np.cumsum(np.bincount(classes, spread * np.roll(residuals, shift)))
        distances.append(np.abs(excess - due * excess[-1] / due[-1]).max() / due[-1])
    return distances[0], float(np.mean(np.array(distances) >= distances[0]))


def compare_distributions(coverage: TargetCoverage, feature: str) -> tuple[pd.DataFrame, dict[str, float]]:
    """One row for each class of `feature` ("gc" or "mfe"), and the fits and tests over them."""
    values = np.round(100 * coverage.target.gc, 2) if feature == "gc" else np.round(coverage.target.mfe, 1)
    x, classes = np.unique(values + 0.0, return_inverse=True)
    modelling = np.bincount(classes, coverage.target.modelling)
    sequencing = np.bincount(classes, coverage.counts)
    free_fit, fixed_fit, figures = fit_gaussians(x, modelling, sequencing)
    shares = [np.cumsum(counts) / counts.sum() for counts in (modelling, sequencing)]
    with warnings.catch_warnings(action="ignore"):  # about the precision of an exact P value
        as_published = stats.ks_2samp(modelling / modelling.sum(), sequencing / sequencing.sum())
    figures |= {"paper_ks_z": as_published.statistic * np.sqrt(len(x) / 2), "paper_ks_p": as_published.pvalue}
    figures["ks_distance"], figures["ks_p"] = _shift_test(coverage, classes)
    table = {
        "value": x,
        "kmers": np.bincount(classes),
        "modelling": modelling,
        "expected": np.bincount(classes, coverage.expected),
        "sequencing": sequencing,
        "modelling_share": shares[0],
        "sequencing_share": shares[1],
        "modelling_fit": free_fit / modelling.sum(),
        "sequencing_fit": fixed_fit / sequencing.sum(),
    }
    return pd.DataFrame(table), figures


def regress_cluster_totals(labels: np.ndarray, modelling: Floats, sequencing: Floats, seed: int) -> dict[str, float]:
    """The R² of sequencing on modelling totals, and that of random clusters of the same sizes."""

    def explained(clusters: np.ndarray) -> float:
        x, y = np.bincount(clusters, modelling), np.bincount(clusters, sequencing)
        return np.corrcoef(x, y)[0, 1] ** 2 if len(x) > 2 and x.std() and y.std() else np.nan

    clusters = np.unique(labels, return_inverse=True)[1]
    rng = np.random.default_rng(seed)
    at_random = [explained(rng.permutation(clusters)) for _ in range(_RANDOM_CLUSTERINGS)]
    low, middle, high = np.quantile(at_random, [0.025, 0.5, 0.975])
    return {"r2": explained(clusters), "random_r2": middle, "random_low": low, "random_high": high}
