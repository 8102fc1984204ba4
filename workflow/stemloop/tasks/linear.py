"""Logistic and ridge regression on blocks of sparse features."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stemloop.tasks.features import features
from stemloop.tasks.inputs import Rnas
from stemloop.tasks.member import Fitted, Labelled, Splits, Stored, by_class
from stemloop.tasks.problem import Problem

_PENALTIES = 4.0 ** np.arange(2, -5, -1)  # strongest first
_ITERATIONS = 50


class Linear(Stored):
    def scores(self, rnas: Rnas) -> NDArray:
        return features(rnas, self.settings["blocks"]) @ self.arrays["weights"] + self.arrays["intercepts"]


def fit_constant(problem: Problem, splits: Splits) -> Fitted:
    """The commonest class, or the mean."""
    targets = splits.train.targets
    level = np.log(np.bincount(targets)) if problem.classes else targets.mean(keepdims=True)
    member = Linear({"blocks": ["nothing"]}, {"weights": np.zeros((1, problem.outputs)), "intercepts": level})
    return Fitted(member.scores(splits.valid.rnas), lambda: member)


def fit_linear(problem: Problem, splits: Splits, blocks: Sequence[str]) -> Fitted:
    """The penalty falls, each fit starting from the last, until validation stops improving."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression, Ridge

    solver = LogisticRegression(max_iter=_ITERATIONS, warm_start=True) if problem.classes else Ridge()

    def solve(matrix: Any, data: Labelled, penalty: float) -> dict[str, NDArray]:
        solver.set_params(**{"C": 1 / penalty} if problem.classes else {"alpha": 4 * penalty})
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            solver.fit(matrix, data.targets, sample_weight=data.weights)
        rows = np.vstack([np.atleast_2d(solver.coef_).T, solver.intercept_]).astype(np.float32)
        return {"weights": by_class(rows[:-1], problem), "intercepts": by_class(rows[-1], problem)}

    train, valid = splits.train.thinned(), splits.valid
    matrix = features(train.rnas, blocks)
    of_valid = features(valid.rnas, blocks)
    trials: list[tuple[float, float, NDArray]] = []
    for penalty in _PENALTIES:
        arrays = solve(matrix, train, penalty)
        scores = of_valid @ arrays["weights"] + arrays["intercepts"]
        loss = valid.mean_loss(problem, scores)
        if trials and loss > trials[-1][0] - 1e-3 * trials[0][0]:
            break
        trials.append((loss, penalty, scores))
    _, penalty, scores = trials[-1]

    def finish() -> Linear:
        everything = splits.everything.thinned()
        return Linear({"blocks": [*blocks]}, solve(features(everything.rnas, blocks), everything, penalty))

    return Fitted(scores, finish)
