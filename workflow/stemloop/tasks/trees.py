"""Boosted trees, kept as plain arrays so that a stored model outlives scikit-learn's versions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stemloop.runtime.jit import kernel
from stemloop.tasks.features import features
from stemloop.tasks.inputs import Rnas
from stemloop.tasks.member import Fitted, Labelled, Splits, Stored, by_class
from stemloop.tasks.problem import Problem

_MOST_ROUNDS, _MOST_TREES, _PATIENCE = 400, 1500, 20
_SELECTED = 300


@kernel
def _add_leaves(table: NDArray, roots: NDArray, links: NDArray, values: NDArray, scores: NDArray) -> None:
    """`roots` is [round, output]. A node's links are its feature and children, and its value a threshold or a score."""
    for item in range(len(table)):
        for of_round in roots:
            for output, node in enumerate(of_round):
                while links[node, 0] >= 0:
                    node = links[node, 1 + (table[item, links[node, 0]] > values[node])]
                scores[item, output] += values[node]


def _table(rnas: Rnas, blocks: Sequence[str], columns: NDArray) -> NDArray[np.float32]:
    return features(rnas, blocks)[:, columns].toarray()


class Trees(Stored):
    def scores(self, rnas: Rnas) -> NDArray:
        arrays, scores = self.arrays, np.tile(self.arrays["start"], (len(rnas), 1))
        table = _table(rnas, self.settings["blocks"], arrays["columns"])
        _add_leaves(table, arrays["roots"], arrays["links"], arrays["values"], scores[:, -arrays["roots"].shape[1] :])
        return scores


def as_arrays(booster: Any, problem: Problem) -> dict[str, NDArray]:
    trees = [tree.nodes for of_round in booster._predictors for tree in of_round]
    sizes, nodes = [*map(len, trees)], np.concatenate(trees)
    roots = np.cumsum([0, *sizes[:-1]])
    children = [nodes[side] + np.repeat(roots, sizes) for side in ("left", "right")]
    return {
        "start": by_class(booster._baseline_prediction.ravel(), problem),
        "roots": roots.reshape(len(booster._predictors), -1),
        "links": np.column_stack([np.where(nodes["is_leaf"], -1, nodes["feature_idx"]), *children]).astype(np.int32),
        "values": np.where(nodes["is_leaf"], nodes["value"], nodes["num_threshold"]),
    }


def _informative_features(problem: Problem, matrix: Any, targets: NDArray) -> NDArray[np.int64]:
    from sklearn.feature_selection import f_classif, f_regression

    if matrix.shape[1] <= _SELECTED:
        return np.arange(matrix.shape[1])
    varied = np.flatnonzero((matrix.max(axis=0) - matrix.min(axis=0)).toarray().ravel() > 0)
    with np.errstate(all="ignore"):
        strengths = (f_classif if problem.classes else f_regression)(matrix[:, varied].astype(np.float64), targets)[0]
    return varied[np.argsort(-np.nan_to_num(strengths), kind="stable")[:_SELECTED]]


def fit_trees(problem: Problem, splits: Splits, whole: Sequence[str], selected: Sequence[str], seed: int) -> Fitted:
    """The trees get every feature of the blocks in `whole`, and the most telling ones of those in `selected`."""
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    train, valid, blocks = splits.train.thinned(), splits.valid, [*whole, *selected]
    table = features(train.rnas, whole).toarray()
    columns = np.arange(table.shape[1])
    if selected:
        matrix = features(train.rnas, selected)
        chosen = _informative_features(problem, matrix, train.targets)
        table, columns = np.hstack([table, matrix[:, chosen].toarray()]), np.append(columns, len(columns) + chosen)
    outputs, of_valid = max(len(problem.classes) - 1, 1), _table(valid.rnas, blocks, columns)

    def boost(table: NDArray, data: Labelled, rounds: int, **watched: NDArray) -> Any:
        kind = HistGradientBoostingClassifier if problem.classes else HistGradientBoostingRegressor
        settings = {"max_leaf_nodes": 12, "max_features": 0.3, "max_bins": 63, "l2_regularization": 1.0}
        booster = kind(
            max_iter=rounds,
            learning_rate=0.08,
            early_stopping=bool(watched),
            n_iter_no_change=_PATIENCE,
            tol=1e-4,
            random_state=seed,
            **settings,
        )
        # Weights make binning slow, so equal ones are not passed.
        return booster.fit(table, data.targets, data.weights if np.ptp(data.weights) > 0.1 else None, **watched)

    watched = {"X_val": of_valid, "y_val": valid.targets, "sample_weight_val": valid.weights}
    booster = boost(table, train, max(min(_MOST_ROUNDS, _MOST_TREES // outputs), _PATIENCE), **watched)
    stages = booster.staged_decision_function(of_valid) if problem.classes else booster.staged_predict(of_valid)
    staged = (by_class(np.array(scores).reshape(len(of_valid), -1), problem) for scores in stages)
    rounds, scores = min(enumerate(staged, 1), key=lambda stage: valid.mean_loss(problem, stage[1]))

    def finish() -> Trees:
        everything = splits.everything.thinned()
        final = boost(_table(everything.rnas, blocks, columns), everything, rounds)
        return Trees({"blocks": blocks}, as_arrays(final, problem) | {"columns": columns})

    return Fitted(scores, finish)
