"""Statistics that compare predictors over a set of RNAs."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from stemloop.structure.metrics import PairCounts, scores

METRICS = ("precision", "recall", "f1", "mcc", "inf")
_RESAMPLES = 2000  # of the bootstrap
_LENGTHS = {
    "edges": [0, 100, 200, 400, 800, np.inf],
    "labels": ["1-99", "100-199", "200-399", "400-799", "800 and over"],
}
_IDENTITIES = {"edges": [0, 0.7, 0.8, 0.9, np.inf], "labels": ["under 70%", "70-80%", "80-90%", "90% and over"]}


def _resampled_sums(values: NDArray, seed: int) -> NDArray:
    """[resample, column]: bootstrap sums of the rows. The same seed draws the same RNAs for every predictor."""
    rng = np.random.default_rng(seed)
    count = len(values)
    return np.array([np.bincount(rng.integers(count, size=count), minlength=count) @ values for _ in range(_RESAMPLES)])


def summarise(per_rna: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each metric as a mean over RNAs and over all pairs pooled, with 95% bootstrap intervals."""
    rows = []
    for predictor, rnas in per_rna.groupby("predictor", sort=False):
        values = rnas[[*METRICS, *PairCounts._fields]].to_numpy(float)
        sums = np.vstack([values.sum(axis=0), _resampled_sums(values, seed)]).T
        means = dict(zip(METRICS, sums[: len(METRICS)] / len(values), strict=True))
        for kind, by_metric in (("mean", means), ("pooled", scores(PairCounts(*sums[len(METRICS) :])))):
            for metric, (value, *resampled) in by_metric.items():
                low, high = np.quantile(resampled, [0.025, 0.975])
                sizes = {"rnas": len(rnas), "missing": int(rnas["missing"].sum())}
                rows.append(
                    {
                        "predictor": predictor,
                        "average": kind,
                        "metric": metric,
                        "value": value,
                        "low": low,
                        "high": high,
                    }
                    | sizes
                )
    return pd.DataFrame(rows)


def compare(per_rna: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Paired tests of F1 between every two predictors."""
    f1s = {name: rnas["f1"].to_numpy() for name, rnas in per_rna.groupby("predictor", sort=False)}
    rows = []
    for first, second in combinations(f1s, 2):
        gaps = (f1s[first] - f1s[second]).round(12)
        low, high = np.quantile(_resampled_sums(gaps, seed) / len(gaps), [0.025, 0.975])
        effect = gaps.mean() / gaps.std(ddof=1) if np.ptp(gaps) else np.nan
        rows.append((first, second, gaps.mean(), low, high, effect, stats.wilcoxon(gaps).pvalue if gaps.any() else 1.0))
    table = pd.DataFrame(rows, columns=["predictor", "other", "difference", "low", "high", "cohens_d", "p"])
    return table.assign(q=stats.false_discovery_control(table["p"]) if rows else [])


def _binned(values: pd.Series, bins: Mapping[str, object]) -> pd.Series:
    return pd.cut(values, bins["edges"], labels=bins["labels"], right=False)


def by_group(per_rna: pd.DataFrame) -> pd.DataFrame:
    """Mean scores by family, length, pseudoknots and identity to the training set."""
    groupings = {
        "family": per_rna["family"].where(per_rna["family"] != ""),
        "length": _binned(per_rna["length"], _LENGTHS),
        "pseudoknots": per_rna["knot_f1"].notna().map({False: "RNAs without", True: "RNAs with"}),
        "identity": _binned(per_rna["identity"], _IDENTITIES),
    }
    of_knots = per_rna.dropna(subset="knot_f1").assign(
        **{name: lambda rows, name=name: rows[f"knot_{name}"] for name in METRICS}
    )
    parts = [(name, per_rna.assign(group=groups)) for name, groups in groupings.items()]
    tables = []
    for grouping, rnas in [*parts, ("pseudoknots", of_knots.assign(group="the crossing pairs alone"))]:
        groups = rnas.groupby(["group", "predictor"], observed=True)
        tables.append(groups[[*METRICS]].mean().assign(rnas=groups.size(), grouping=grouping).reset_index())
    return pd.concat(tables)[["grouping", "group", "predictor", "rnas", *METRICS]]


def f1_densities(per_rna: pd.DataFrame) -> pd.DataFrame:
    """The outline of each predictor's violin: a Gaussian kernel, reflected at 0 and 1."""
    grid = np.linspace(0, 1, 51)
    rows = []
    for predictor, rnas in per_rna.groupby("predictor", sort=False):
        values = rnas["f1"].to_numpy()
        width = max(values.std() * len(values) ** -0.2, 0.02)
        density = sum(
            stats.norm.pdf(grid[:, None], centres, width).mean(axis=1) for centres in (values, -values, 2 - values)
        )
        rows.append(pd.DataFrame({"predictor": predictor, "f1": grid, "density": density}))
    return pd.concat(rows)
