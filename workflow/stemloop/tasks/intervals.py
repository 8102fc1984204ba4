"""How sure a task's main score is, and the kept model's margin over each baseline. The test RNAs are resampled."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from stemloop.tasks.problem import Problem

_RESAMPLES = 1000
_LIMITS = (0.025, 0.975)


def _scorer(problem: Problem, targets: NDArray, predictions: NDArray, rna_of: NDArray) -> Callable[[NDArray], float]:
    """The RMSE or F1 that `scoring.metrics` gives, as a function of how often each RNA is drawn."""
    if not problem.classes:
        return lambda draws: float(np.sqrt(np.average((targets - predictions) ** 2, weights=draws[rna_of])))
    # The many bases of a site task fall into a few cells for each RNA.
    shape = (rna_of.max() + 1, len(problem.classes), len(problem.classes))
    cells, sizes = np.unique(np.ravel_multi_index((rna_of, targets, predictions), shape), return_counts=True)
    rnas, true, called = np.unravel_index(cells, shape)

    def f1(draws: NDArray) -> float:
        weights = draws[rnas] * sizes
        right = np.bincount(true, weights * (true == called), shape[1])
        either = np.bincount(true, weights, shape[1]) + np.bincount(called, weights, shape[1])
        by_class = 2 * right / np.maximum(either, 1)
        return float(by_class[1] if shape[1] == 2 else by_class[either > 0].mean())

    return f1


def intervals(
    problem: Problem, targets: NDArray, predictions: Mapping[str, NDArray], rna_of: NDArray, kept: str, seed: int
) -> dict[str, dict[str, float]]:
    """By model, the 95% interval of its score, and by how much `kept` is better. `rna_of` gives each target's RNA."""
    rna_of = np.unique(rna_of, return_inverse=True)[1]
    count, rng = int(rna_of.max()) + 1, np.random.default_rng(seed)
    scorers = [_scorer(problem, targets, own, rna_of) for own in predictions.values()]
    rows = [[score(np.ones(count)) for score in scorers]]
    for _ in range(_RESAMPLES):
        draws = np.bincount(rng.integers(count, size=count), minlength=count)
        rows.append([score(draws) for score in scorers])
    scores = dict(zip(predictions, np.transpose(rows), strict=True))
    found = {}
    for name, own in scores.items():
        found[name] = dict(zip(("low", "high"), np.quantile(own[1:], _LIMITS), strict=True))
        if name != kept:
            margins = scores[kept] - own if problem.classes else own - scores[kept]
            low, high = np.quantile(margins[1:], _LIMITS)
            found[name] |= {"margin": margins[0], "margin_low": low, "margin_high": high}
    return found
