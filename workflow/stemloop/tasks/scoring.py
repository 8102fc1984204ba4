"""How good a task's predictions are."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats
from sklearn import metrics as measures

from stemloop.tasks.problem import Problem, log_probabilities

_CURVE_POINTS = 150  # kept of each curve
_MOST_CURVES = 20  # of the commonest classes


def _ranked_classes(problem: Problem, targets: NDArray) -> list[int]:
    """Those that can be set against the rest: the positive one of two, and else each that occurs."""
    present = np.unique(targets).tolist()
    return [] if len(present) < 2 else [1] if len(problem.classes) == 2 else present


def metrics(problem: Problem, targets: NDArray, scores: NDArray, predictions: NDArray) -> dict[str, float]:
    """With more than two classes, precision, recall, F1 and the areas are means over the classes."""
    with warnings.catch_warnings(action="ignore"):  # a figure that a constant prediction lacks is NaN or 0
        if not problem.classes:
            return {
                "r2": measures.r2_score(targets, predictions),
                "rmse": measures.root_mean_squared_error(targets, predictions),
                "mae": measures.mean_absolute_error(targets, predictions),
                "pearson": np.corrcoef(targets, predictions)[0, 1],
                "spearman": stats.spearmanr(targets, predictions).statistic,
            }
        average = "binary" if len(problem.classes) == 2 else "macro"
        ranked = _ranked_classes(problem, targets)
        precision, recall, f1, _ = measures.precision_recall_fscore_support(targets, predictions, average=average)
        chances = log_probabilities(scores)
        areas = {"auroc": measures.roc_auc_score, "auprc": measures.average_precision_score}
        return {
            "accuracy": measures.accuracy_score(targets, predictions),
            "f1": f1,
            "macro_f1": measures.f1_score(targets, predictions, average="macro"),
            "precision": precision,
            "recall": recall,
            "mcc": measures.matthews_corrcoef(targets, predictions),
            **{name: np.mean([area(targets == k, chances[:, k]) for k in ranked]) for name, area in areas.items()},
        }


def confusion(problem: Problem, targets: NDArray, predictions: NDArray) -> pd.DataFrame:
    """A row for each pair of true and predicted class that occurs; for regression, each RNA's two values."""
    table = pd.DataFrame({"label": targets, "predicted": predictions})
    if not problem.classes:
        return table.assign(items=1)
    counted = table.value_counts(sort=False).reset_index(name="items")
    names = np.array(problem.classes)
    return counted.assign(label=names[counted["label"]], predicted=names[counted["predicted"]])


def curves(problem: Problem, targets: NDArray, scores: NDArray) -> pd.DataFrame:
    """Points of the ROC and precision-recall curves of the commonest classes."""
    rows = []
    ranked = sorted(_ranked_classes(problem, targets) if problem.classes else [], key=lambda k: -np.sum(targets == k))
    for k in ranked[:_MOST_CURVES]:
        false, recall, _ = measures.roc_curve(targets == k, log_probabilities(scores)[:, k], drop_intermediate=False)
        found, wrong = recall * np.sum(targets == k), false * np.sum(targets != k)
        shown = np.unique(np.searchsorted(false + recall, np.linspace(1e-9, 2, _CURVE_POINTS)))
        rows += [(problem.classes[k], false[p], recall[p], found[p] / (found[p] + wrong[p])) for p in shown]
    return pd.DataFrame(rows, columns=["label", "false_positive_rate", "recall", "precision"])
