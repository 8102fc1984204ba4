"""The folds that TVAE weighs: by the loop model, by the Turner energies, and guided by the profiles."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.families.models import NO_MODELS, FamilyModels
from stemloop.formats.alphabet import Bases, encode
from stemloop.formats.dotbracket import UNPAIRED, Constraint, unpaired_table
from stemloop.predictors.base import Query
from stemloop.predictors.homology.library import ProfileLibrary
from stemloop.predictors.loop.knots import knot_evidence
from stemloop.predictors.loop.model import LoopModel
from stemloop.runtime.errors import InputError
from stemloop.structure.decoders import mea
from stemloop.structure.partition import BaseWeights, Floats

Matrix = NDArray[np.float32]

# In the guided fold, a pair that all members have gains the first score, and its bases lose the second in other pairs.
_GUIDE_GAIN = 2.5
_GUIDE_COST = 1.5
_BLEND = (0.5, 0.4)  # of the loop model's scores, and of the Turner energies


@dataclass(frozen=True)
class Evidence:
    """Where candidates come from."""

    loop_model: LoopModel | None
    library: ProfileLibrary
    take_all: bool
    models: FamilyModels = NO_MODELS  # by which the families of `library` are found within an RNA
    turner: LoopModel | None = None  # without it, the network has only the first two folds

    @cached_property
    def blended(self) -> LoopModel | None:
        """Between the two. The loop model alone doubts small hairpins, which many of its labels left out."""
        if self.loop_model is None or self.turner is None:
            return None
        return replace(self.loop_model, scores=_BLEND[0] * self.loop_model.scores + _BLEND[1] * self.turner.scores)


class Folds(NamedTuple):
    """Each is [i, j], above the diagonal, and zero if the model has no such source."""

    first: Matrix  # the loop model's pair probabilities
    second: Matrix  # those of the bases that the first fold leaves free: where pseudoknots would be
    turner: Matrix
    guided: Matrix
    knot_margin: Matrix
    knot_share: Matrix
    helix_score: Matrix


@dataclass(frozen=True)
class LoopEvidence:
    """What is known without the library."""

    query: Query
    bases: Bases
    folds: Folds
    probing: Floats  # [base]
    samples: NDArray[np.int32] | None = None


def loop_evidence(evidence: Evidence, query: Query, samples: int = 0, seed: int = 0) -> LoopEvidence:
    model, bases, length = evidence.loop_model, encode(query.sequence), len(query.sequence)
    folds = Folds(*[np.zeros((length, length), np.float32)] * len(Folds._fields))
    if model is None:
        return LoopEvidence(query, bases, folds, np.zeros(length))
    weights = model.base_weights(query)
    first, _ = model.fold(bases, weights, samples, seed)
    is_free = mea(first.pairs, 1.0) == UNPAIRED
    masked = Constraint(unpaired_table(length), is_free, is_free, np.ones(length, np.bool_))
    second = model.predict(replace(query, constraint=masked), 0, 0)
    folds = folds._replace(first=first.pairs.dense(), second=second.pairs.dense())
    if evidence.turner:
        try:
            turner, sums = evidence.turner.fold(bases, weights)
        except InputError:  # its scores are larger, so a long repeat can overflow where the loop model's did not
            folds = folds._replace(turner=folds.first)
        else:
            margin, share, helix = knot_evidence(bases, weights, evidence.turner.scores, sums)
            folds = folds._replace(turner=turner.pairs.dense(), knot_margin=margin, knot_share=share, helix_score=helix)
    return LoopEvidence(query, bases, folds, model.probing_scores(query), first.samples)


def guided_fold(loops: LoopEvidence, evidence: Evidence, shares: Matrix) -> Matrix:
    """`shares` is [i, j]: how many of the profiles' members have each pair. The rest folds around those pairs."""
    if (model := evidence.blended) is None:
        return loops.folds.guided
    taken = shares.sum(axis=0) + shares.sum(axis=1)
    if not taken.any():
        return (loops.folds.first + loops.folds.turner) / 2
    free, cost = model.base_weights(loops.query), np.exp(-_GUIDE_COST * taken)
    guided = BaseWeights(
        free.opening * cost,
        free.closing * cost,
        free.unpaired,
        free.domain,
        np.exp((_GUIDE_GAIN + 2 * _GUIDE_COST) * shares),
    )
    try:
        return model.fold(loops.bases, guided)[0].pairs.dense()
    except InputError:
        return loops.folds.first
