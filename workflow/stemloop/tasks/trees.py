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

_MOST_ROUNDS = 400
_MOST_TREES = 1500  # a round adds a tree for each output
_PATIENCE = 20  # rounds without a better validation loss
_SELECTED = 300  # features


@kernel
def _add_leaves(table: NDArray, roots: NDArray, links: NDArray, values: NDArray, scores: NDArray) -> None:
    """Add to `scores` [item, output] the leaves that each row of `table` [item, feature] reaches.

    `roots` is [round, output]. `links` is [node, 3]: the feature, or -1 in a leaf, and the left and right child.
    `values` is [node]: the largest feature value that goes left, or a leaf's score.
    """
    for item in range(len(table)):
        for of_round in roots:
            for output, node in enumerate(of_round):
                while links[node, 0] >= 0:
                    node = links[node, 1 + (table[item, links[node, 0]] > values[node])]
                scores[item, output] += values[node]


def _table(rnas: Rnas, blocks: Sequence[str], columns: NDArray) -> NDArray[np.float32]:
    return features(rnas, blocks)[:, columns].toarray()


class Trees(Stored):
    """The arrays are those of `as_arrays`, and `columns`: which features of the blocks the trees see."""

    def scores(self, rnas: Rnas) -> NDArray:
        """[item, output]: unnormalised log probabilities, or the predicted value."""
        arrays = self.arrays
        scores = np.tile(arrays["start"], (len(rnas), 1))
        table = _table(rnas, self.settings["blocks"], arrays["columns"])
        _add_leaves(table, arrays["roots"], arrays["links"], arrays["values"], scores[:, -arrays["roots"].shape[1] :])
        return scores


def as_arrays(booster: Any, problem: Problem) -> dict[str, NDArray]:
    """A fitted booster's `start` [output], and its `roots`, `links` and `values` as `_add_leaves` takes them."""
    # scikit-learn has no public way to its trees. Treelite has, and keeps up with its versions.
    from treelite.sklearn import import_model

    forest = import_model(booster)
    trees = [forest.get_tree_accessor(number) for number in range(forest.num_tree)]

    def of_nodes(field: str) -> NDArray:
        return np.concatenate([tree.get_field(field) for tree in trees])

    sizes = [len(tree.get_field("cleft")) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    is_leaf = of_nodes("cleft") < 0
    children = [of_nodes(side) + np.repeat(roots, sizes) for side in ("cleft", "cright")]
    return {
        "start": by_class(np.array(forest.get_header_accessor().get_field("base_scores")), problem),
        "roots": roots.reshape(booster.n_iter_, -1),
        "links": np.column_stack([np.where(is_leaf, -1, of_nodes("split_index")), *children]).astype(np.int32),
        "values": np.where(is_leaf, of_nodes("leaf_value"), of_nodes("threshold")),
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
    """The trees get every feature of the blocks in `whole`, and the most telling ones of those in `selected`.

    The validation scores are [item, output], from the round with the lowest validation loss.
    """
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    train = splits.train.thinned()
    valid = splits.valid
    blocks = [*whole, *selected]
    table = features(train.rnas, whole).toarray()
    columns = np.arange(table.shape[1])
    if selected:
        matrix = features(train.rnas, selected)
        chosen = _informative_features(problem, matrix, train.targets)
        table = np.hstack([table, matrix[:, chosen].toarray()])
        columns = np.append(columns, len(columns) + chosen)
    outputs = max(len(problem.classes) - 1, 1)
    of_valid = _table(valid.rnas, blocks, columns)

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
