"""Labels from the training RNAs that align best, by sequence and predicted pairing. Its file holds those RNAs."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stemloop.datasets.words import Joined, word_vectors
from stemloop.predictors.homology.alignment import GAP_OPENING, SUBSTITUTION, Columns
from stemloop.predictors.homology.screen import LANES, screen
from stemloop.tasks.inputs import Rnas
from stemloop.tasks.member import Fitted, Labelled, Splits, Stored
from stemloop.tasks.problem import Problem

_WORDS = ((0, 1, 2, 3, 4, 5), (0, 1, 2, 4, 5, 7, 8))  # offsets of a plain and a gapped word, which shortlist RNAs
_SHORTLISTED = 4 * LANES  # shortlisted RNAs for each query
_LONGEST = 1000  # bases of an RNA that are aligned
_QUERIES_AT_ONCE = 500
_VOTE_DECAY = 4.0  # the gap to the best alignment score that costs a vote a factor of e
_LARGEST_GAP = 60.0  # larger gaps count as this, so that no class has a probability of 0


class Neighbours(Stored):
    @cached_property
    def _known(self) -> tuple[Joined, Columns]:
        letters = self.arrays["letters"]
        ends = self.arrays["ends"]
        gaps = np.full((2, len(letters)), 0.7 * GAP_OPENING, np.uint8)
        columns = Columns(np.ascontiguousarray(SUBSTITUTION[letters].T, np.int8), self.arrays["states"], gaps)
        return Joined(letters, ends[:-1], ends[1:]), columns

    def _vote(self, targets: NDArray, scores: NDArray) -> NDArray:
        weights = np.exp(np.maximum(scores - scores.max(), -_LARGEST_GAP) / _VOTE_DECAY)
        if not self.settings["classes"]:
            return np.average(targets, weights=weights, keepdims=True)
        votes = np.bincount(targets, weights, self.settings["classes"]) + np.exp(-_LARGEST_GAP / _VOTE_DECAY)
        return -2 * np.arcsinh(np.log(votes.max() / votes) / 2)

    def scores(self, rnas: Rnas) -> NDArray:
        known, columns = self._known
        lengths = known.stops - known.starts
        rows = []
        of_known = [word_vectors(known, word).T.tocsr() for word in _WORDS]
        for first in range(0, len(rnas), _QUERIES_AT_ONCE):
            part = slice(first, first + _QUERIES_AT_ONCE)
            queries = Joined.of([bases[:_LONGEST] for bases in rnas.bases[part]])
            shared = sum(
                (word_vectors(queries, word) @ own).toarray() for word, own in zip(_WORDS, of_known, strict=True)
            )
            for bases, pairing, likeness in zip(rnas.bases[part], rnas.pairing[part], np.asarray(shared), strict=True):
                length = min(len(bases), _LONGEST)
                # Longer RNAs share more words by chance.
                near = np.argsort(-likeness / np.sqrt(np.maximum(lengths, length)), kind="stable")[:_SHORTLISTED]
                near = near[np.argsort(lengths[near], kind="stable")]
                states = pairing[:, :length].copy()
                scores = screen(bases[:length], states, columns, known.starts[near], lengths[near])
                rows.append(self._vote(self.arrays["targets"][near], scores))
        return np.array(rows)


def _store_examples(problem: Problem, data: Labelled) -> Neighbours:
    letters, starts, _ = Joined.of([bases[:_LONGEST] for bases in data.rnas.bases])
    states = (16 * np.hstack([pairing[:, :_LONGEST] for pairing in data.rnas.pairing])).round().astype(np.uint8)
    arrays = {"letters": letters, "ends": np.append(starts, len(letters)), "states": states, "targets": data.targets}
    return Neighbours({"classes": len(problem.classes)}, arrays)


def fit_neighbours(problem: Problem, splits: Splits) -> Fitted:
    return Fitted(
        _store_examples(problem, splits.train).scores(splits.valid.rnas),
        lambda: _store_examples(problem, splits.everything),
    )
