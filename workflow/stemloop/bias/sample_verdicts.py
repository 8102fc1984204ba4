"""Each sample's verdicts, from what its genes say. Genes are the unit of uncertainty, and samples share them."""

import numpy as np
import pandas as pd
from scipy import stats

from stemloop.bias.estimates import unevenness_fold
from stemloop.bias.features import Floats
from stemloop.bias.verdicts import BIASED, FACTORS, INCONCLUSIVE, NOT_FOUND, RULED_OUT_FOLD

SMALLEST_FOLD = 1.1  # hundreds of genes detect effects that are too small to matter
FEWEST_GENES = 10  # to be the unit of uncertainty
_FEWEST_SHARED = 100
_BEND_SHARE = 0.2  # of the significance level, spent on a curve that rises and falls


def shared_genes(effects: pd.DataFrame) -> pd.Index:
    """Those that every sample has. If a thin or unlike sample leaves few, then those that most samples have."""
    present = effects[["sample", "gene"]].drop_duplicates()
    samples, genes = present["gene"].value_counts(), present["sample"].value_counts()
    least = min(_FEWEST_SHARED, int(genes.median()) // 2) if len(genes) else 0
    return samples.index[: max((samples == len(genes)).sum(), least)]


def _pooled(effects: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """For each row of `weights`: the mean effect, the half-width of its 95% interval, and P."""
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
    means = shares @ effects
    errors = np.sqrt((shares**2 * (effects - means[:, None]) ** 2 / np.maximum(1 - shares, 1e-9)).sum(axis=1))
    errors = np.where((shares > 0).sum(axis=1) > 1, np.maximum(errors, 1e-12), np.inf)
    freedom = np.maximum(1 / np.maximum((shares**2).sum(axis=1), 1e-9) - 1, 1)
    return means, errors * stats.t.ppf(0.975, freedom), 2 * stats.t.sf(np.abs(means) / errors, freedom)


def judge_genes(effects: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """One sample's verdicts. One that dropping a single gene would change is inconclusive."""
    terms = [*FACTORS, *(f"{factor}_bend" for factor in FACTORS)]
    table = effects.pivot(index="gene", columns="term")
    values, weights = (table[name].reindex(columns=terms).astype(float).fillna(0) for name in ("effect", "weight"))
    kept = np.vstack([np.ones(len(table)), 1 - np.eye(len(table))])  # all genes, then all but each
    rows, ps, sizes = [], [], []
    for factor in FACTORS:
        mean, reach, p = _pooled(values[factor].to_numpy(), kept * weights[factor].to_numpy())
        logs = np.clip([mean, mean - reach, mean + reach], -20, 20)
        folds = unevenness_fold(logs) if factor == "any" else np.exp(logs)
        if factor in ("any", "hexamer"):  # neither can be below 1
            p = np.where(mean > 0, p / 2, 1 - p / 2)
        row = {"factor": factor, "genes": (weights[factor] > 0).sum()}
        row |= dict(zip(("fold", "low", "high"), folds[:, 0], strict=True))
        size, widest = np.abs(np.log(folds[0])), np.abs(np.log(folds[1:, 0])).max()
        if weights[term := f"{factor}_bend"].any():
            bend, reach, bend_p = _pooled(values[term].to_numpy(), kept * weights[term].to_numpy())
            p, bend_p = p / (1 - _BEND_SHARE), bend_p / _BEND_SHARE
            # What is large enough to matter is tested; where neither is, P is that of the clearer.
            bends = np.where(
                (size >= np.log(SMALLEST_FOLD)) == (np.abs(bend) >= np.log(SMALLEST_FOLD)),
                bend_p < p,
                np.abs(bend) > size,
            )
            p, size = np.minimum(np.where(bends, bend_p, p), 1), np.where(bends, np.abs(bend), size)
            row["bend"], widest = np.exp(bend[0]), max(widest, abs(bend[0]) + reach[0])
        rows.append(row | {"p": p[0], "is_small": widest < np.log(RULED_OUT_FOLD)})
        ps.append(p)
        sizes.append(size)
    q = stats.false_discovery_control(ps, axis=0)
    is_biased, verdicts = (q < alpha) & (np.array(sizes) >= np.log(SMALLEST_FOLD)), pd.DataFrame(rows)
    outcomes = [is_biased.all(axis=1), ~is_biased.any(axis=1) & verdicts.pop("is_small")]
    return verdicts.assign(q=q[:, 0], verdict=np.select(outcomes, [BIASED, NOT_FOUND], INCONCLUSIVE))
