"""The loop model as a predictor, and its file."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import Bases, encode
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.formats.model_file import LOOP_FORMAT, Tensors, write_model
from stemloop.predictors.base import UNSATISFIABLE, Ensemble, Query
from stemloop.predictors.loop.sampling import sample_structures
from stemloop.runtime.errors import InputError
from stemloop.runtime.jit import kernel
from stemloop.structure.decoders import Decoder
from stemloop.structure.loop_terms import SHAPES, tables
from stemloop.structure.partition import BaseWeights, Floats, Inside, inside, pair_probabilities
from stemloop.structure.probabilities import SMALLEST_PROBABILITY, PairProbabilities


@dataclass(frozen=True)
class ProbingCurve:
    """The score that a base adds by pairing, against its reactivity: straight between the knots, level beyond."""

    reactivities: list[float]
    scores: list[float]

    def __call__(self, reactivity: Floats) -> Floats:
        return np.nan_to_num(np.interp(reactivity, self.reactivities, self.scores))


NO_SIGNAL = ProbingCurve([0.0, 1.0], [0.0, 0.0])


@kernel
def _domains(forced: PairTable) -> NDArray[np.int32]:
    """Number the loops of the forced pairs, and each forced pair apart, so that no pair can cross or split one."""
    domain = np.zeros(len(forced), np.int32)
    enclosing = [0]
    for position, partner in enumerate(forced):
        if partner == UNPAIRED:
            domain[position] = enclosing[-1]
        elif partner > position:
            domain[position] = domain[partner] = -(position + 1)
            enclosing.append(position + 1)
        else:
            enclosing.pop()
    return domain


@dataclass(frozen=True)
class LoopModel:
    method = "loop"

    scores: Floats
    probing: ProbingCurve  # of SHAPE
    decoder: Decoder
    notes: dict[str, Any] = field(default_factory=dict)  # how it was fitted
    dms: list[ProbingCurve] = field(default_factory=list)  # of A, C, G and U; if empty, SHAPE's serves for A and C

    @cached_property
    def weights(self) -> Floats:
        return np.exp(self.scores)

    def probing_scores(self, query: Query) -> Floats:
        """[base]: what its reactivity adds to the score of a structure in which it pairs."""
        if query.reactivity is None:
            return np.zeros(len(query.sequence))
        if query.probe == "shape":
            return query.probing_weight * self.probing(query.reactivity)
        curves = [*(self.dms or (self.probing, self.probing, NO_SIGNAL, NO_SIGNAL)), NO_SIGNAL]
        return query.probing_weight * np.choose(encode(query.sequence), [curve(query.reactivity) for curve in curves])

    def base_weights(self, query: Query) -> BaseWeights:
        ones, pairing = np.ones(len(query.sequence)), np.exp(self.probing_scores(query))
        if (constraint := query.constraint) is None:
            return BaseWeights(pairing, pairing, ones, np.zeros(len(ones), np.int32))
        return BaseWeights(
            pairing * constraint.may_open,
            pairing * constraint.may_close,
            ones * constraint.may_stay_unpaired,
            _domains(constraint.forced),
        )

    def predict(self, query: Query, samples: int, seed: int) -> Ensemble:
        return self.fold(encode(query.sequence), self.base_weights(query), samples, seed)[0]

    def fold(self, bases: Bases, evidence: BaseWeights, samples: int = 0, seed: int = 0) -> tuple[Ensemble, Inside]:
        sums = inside(bases, evidence, self.weights)
        if sums.prefix[-1] == 0:
            raise InputError(UNSATISFIABLE)
        pairs = PairProbabilities(
            len(bases), *pair_probabilities(bases, evidence, self.weights, sums, SMALLEST_PROBABILITY)
        )
        if not np.isfinite(pairs.p).all():
            raise InputError("rival helices differ by more than floating point can hold; use a smaller window")
        if not samples:
            return Ensemble(pairs, np.empty((0, len(bases)), np.int32)), sums
        return Ensemble(pairs, sample_structures(bases, evidence, self.weights, sums, samples, seed)), sums

    def parts(self) -> tuple[dict[str, Any], Tensors]:
        description: dict[str, Any] = {
            "probing": asdict(self.probing),
            "decoder": asdict(self.decoder),
            "notes": self.notes,
        }
        description["dms"] = [asdict(curve) for curve in self.dms]
        return description, tables(self.scores.astype(np.float32))

    def save(self, path: Path) -> None:
        write_model(path, LOOP_FORMAT, *self.parts())

    @classmethod
    def from_parts(cls, description: dict[str, Any], tensors: Tensors) -> "LoopModel":
        scores = np.concatenate([tensors[name].ravel() for name in SHAPES], dtype=np.float64)
        dms = [ProbingCurve(**curve) for curve in description.get("dms", [])]  # version 1 has none, in whatever file
        return cls(
            scores, ProbingCurve(**description["probing"]), Decoder(**description["decoder"]), description["notes"], dms
        )
