"""Choosing among the models, and their blend, on validation data alone."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stemloop.tasks.member import Labelled
from stemloop.tasks.problem import Problem, log_probabilities

_FOLDS = 5  # the blend is scored on validation items that its weights were not fitted to
_LEAST_SHARE = 0.04  # a model with less of the weight is dropped
_PULL = 1.0  # in items, towards an even mix; it keeps weights finite where validation is perfect


@dataclass(frozen=True)
class Blend:
    """A weighted sum of scores, so the weights also calibrate."""

    weights: dict[str, float]
    threshold: float | None = None  # the probability at which the positive of two classes is called

    def scores(self, by_model: Mapping[str, NDArray]) -> NDArray:
        return np.sum([weight * by_model[name] for name, weight in self.weights.items()], axis=0)

    def predictions(self, scores: NDArray) -> NDArray:
        if scores.shape[1] == 1:
            return scores[:, 0]
        if self.threshold is None:
            return scores.argmax(axis=1)
        return (np.exp(log_probabilities(scores)[:, 1]) >= self.threshold).astype(np.int64)


def _weights(problem: Problem, scores: NDArray, targets: NDArray, counts: NDArray) -> NDArray:
    """`scores` is [model, item, output]. Predicted values are averaged, so their weights add up to 1."""
    from scipy.optimize import minimize

    even = np.full(len(scores), 1 / len(scores))
    unit = 1.0 if problem.classes else targets.var() or 1.0

    def loss(weights: NDArray) -> float:
        losses = problem.loss(np.tensordot(weights, scores, 1), targets) / unit
        return float(counts @ losses + _PULL * ((weights - even) ** 2).sum()) / len(targets)

    sums_to_one = [] if problem.classes else [{"type": "eq", "fun": lambda weights: weights.sum() - 1}]
    return minimize(loss, even, method="SLSQP", bounds=[(0, 10)] * len(even), constraints=sums_to_one, tol=1e-8).x


def _best_threshold(positive: NDArray, valid: Labelled) -> float:
    """For calibrated probabilities, the threshold with the best F1 is half that F1 (Lipton et al. 2014)."""
    order = np.argsort(-positive, kind="stable")
    weights = valid.weights[order]
    truth = valid.targets[order]
    f1s = 2 * np.cumsum(weights * truth) / (np.cumsum(weights) + weights @ truth)
    return float(f1s[np.append(np.diff(positive[order]) < 0, True)].max() / 2) or 0.5


def fit_blend(problem: Problem, by_model: Mapping[str, NDArray], valid: Labelled) -> tuple[Blend, NDArray]:
    """The blend, and its validation scores from weights that did not see each item, so that rivals compare fairly."""
    names = [*by_model]
    scores = np.array([*by_model.values()], np.float64)
    if names == ["majority"]:
        return Blend({"majority": 1.0}), scores[0]
    unseen = np.empty_like(scores[0])
    folds = np.arange(len(valid.targets)) % _FOLDS
    for fold in np.unique(folds):
        rest = (folds != fold) | (len(folds) < _FOLDS)
        weights = _weights(problem, scores[:, rest], valid.targets[rest], valid.weights[rest])
        unseen[folds == fold] = np.tensordot(weights, scores[:, folds == fold], 1)
    weights = _weights(problem, scores, valid.targets, valid.weights)
    kept = np.flatnonzero(weights >= _LEAST_SHARE * weights.sum())  # the others are not worth their time
    weights = _weights(problem, scores[kept], valid.targets, valid.weights)
    threshold = _best_threshold(log_probabilities(unseen)[:, 1], valid) if len(problem.classes) == 2 else None
    return Blend({names[k]: float(weight) for k, weight in zip(kept, weights, strict=True)}, threshold), unseen
