"""Samples compared: whose bias is unlike the others', and where bias could pass for biology."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from stemloop.bias.features import Floats

CONFOUNDING_COLUMNS = ["design", "factor", "higher", "lower", "fold", "p", "confounded"]
_FEWEST_READS = 10  # a sample, on average, for a gene to be compared
_FEWEST_SAMPLES = 3  # for one to be an outlier
_OUTLIER_RATIO, _OUTLIER_FOLD = 3, 1.15  # times the others' distance, and at least
_CONFOUNDING_FOLD = 1.2


def log_corrections(reads: pd.DataFrame, corrected: pd.DataFrame, uncorrected: pd.DataFrame) -> pd.DataFrame:
    """[gene, sample]: the log of corrected over salmon's TPM, less the sample's median. Only for genes with reads."""
    is_expressed = reads.mean(axis=1) >= _FEWEST_READS
    logs = np.log((corrected / uncorrected).where((reads >= 1) & (uncorrected > 0))[is_expressed])
    return pd.DataFrame(logs).dropna(how="all").pipe(lambda table: table - table.median())


def outliers(corrections: pd.DataFrame) -> pd.DataFrame:
    """By sample: the typical fold by which its correction moves a gene, and by which it differs from the others'."""

    def typical(logs: pd.DataFrame) -> pd.Series:
        return logs.abs().median()

    distances = typical(corrections.sub(corrections.median(axis=1), axis=0))
    of_others = pd.Series({sample: distances.drop(sample).median() for sample in distances.index})
    is_far = (distances > _OUTLIER_RATIO * of_others) & (distances > np.log(_OUTLIER_FOLD))
    return pd.DataFrame(
        {
            "correction": np.exp(typical(corrections)),
            "distance": np.exp(distances),
            "outlier": is_far & (distances.count() >= _FEWEST_SAMPLES),
        }
    )


def _group_test(groups: pd.Series, logs: pd.Series, variances: Floats) -> float:
    """One-way analysis of variance. Without replicates, the samples' own intervals give the error."""
    means, count = logs.groupby(groups).transform("mean"), groups.nunique()
    between, freedom = ((means - logs.mean()) ** 2).sum() / (count - 1), len(logs) - count
    if not freedom:
        return float(stats.chi2.sf(between * (count - 1) / variances.mean(), count - 1))
    return float(stats.f.sf(between / max(((logs - means) ** 2).sum() / freedom, variances.mean()), count - 1, freedom))


def confounding(verdicts: pd.DataFrame, design: pd.DataFrame, alpha: float) -> Iterator[dict[str, Any]]:
    """Whether each cause's fold differs between conditions, and between batches. `design` has a row a sample."""
    folds = verdicts[verdicts["factor"] != "any"].dropna(subset="fold").merge(design, on="sample")
    for name in ("condition", "batch"):
        for factor, rows in folds[folds[name] != ""].groupby("factor", sort=False):
            logs = pd.Series(np.log(rows["fold"]))
            if len(means := logs.groupby(rows[name]).mean()) > 1:
                p = _group_test(rows[name], logs, (np.log(rows["high"] / rows["low"]) / (2 * 1.96)) ** 2)
                fold = np.exp(means.max() - means.min())
                cells = name, factor, means.idxmax(), means.idxmin(), fold, p, p < alpha and fold >= _CONFOUNDING_FOLD
                yield dict(zip(CONFOUNDING_COLUMNS, cells, strict=True))


def most_moved(corrections: pd.DataFrame, conditions: pd.Series) -> pd.DataFrame:
    """By gene: its mean correction, and how far that differs between samples and between conditions."""

    def spread(logs: pd.DataFrame) -> pd.Series:
        return pd.Series(np.exp(logs.max(axis=1) - logs.min(axis=1)))

    table = pd.DataFrame({"fold": np.exp(corrections.mean(axis=1)), "between_samples": spread(corrections)})
    by_condition = corrections.T.groupby(conditions[conditions != ""]).mean().T
    table["between_conditions"] = spread(by_condition) if by_condition.shape[1] > 1 else np.nan
    keys = table.assign(fold=corrections.mean(axis=1).abs())
    return table.loc[keys.sort_values(["between_conditions", "between_samples", "fold"], ascending=False).index]
