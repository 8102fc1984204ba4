"""What the models of a task have in common."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.model_file import Tensors
from stemloop.tasks.inputs import Rnas
from stemloop.tasks.problem import Problem

_MOST_SITES = 60_000  # more are thinned to a sample


@dataclass(frozen=True)
class Stored:
    """A trained model, as it lies in a file."""

    settings: dict[str, Any]  # as JSON
    arrays: Tensors

    def scores(self, rnas: Rnas) -> NDArray:
        """[item, output]: unnormalised log probabilities, or the predicted value."""
        raise NotImplementedError


class Fitted(NamedTuple):
    validation_scores: NDArray
    finish: Callable[[], Stored]  # the model to keep; a cheap one is fitted again, with the validation RNAs too


@dataclass(frozen=True)
class Labelled:
    rnas: Rnas
    targets: NDArray
    weights: NDArray[np.float64]

    def mean_loss(self, problem: Problem, scores: NDArray) -> float:
        return float(np.mean(self.weights * problem.loss(scores, self.targets)))

    def thinned(self) -> "Labelled":
        """Of very many sites, a sample that is rich in the rare classes and weighted to stand for all."""
        if not self.rnas.by_site or self.rnas.sample is not None or len(self.targets) <= _MOST_SITES:
            return self
        counts = np.bincount(self.targets)
        chances = np.minimum(_MOST_SITES / np.count_nonzero(counts) / counts[self.targets], 1)
        kept = np.flatnonzero(np.random.default_rng(0).random(len(chances)) < chances)
        weights = (self.weights / chances)[kept]
        return Labelled(replace(self.rnas, sample=kept), self.targets[kept], weights / weights.mean())


class Splits(NamedTuple):
    train: Labelled  # holds every class
    valid: Labelled  # thinned
    whole_valid: Labelled
    everything: Labelled


def by_class(scores: NDArray, problem: Problem) -> NDArray:
    """scikit-learn gives two classes a single score, along the last axis."""
    return np.concatenate([0 * scores, scores], axis=-1) if len(problem.classes) == 2 else scores
