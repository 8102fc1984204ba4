"""The loop model as a predictor, and its file."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.formats.model_file import LOOP_FORMAT, Tensors, write_model
from stemloop.predictors.base import UNSATISFIABLE, Ensemble, Query
from stemloop.predictors.loop.partition import BaseWeights, Floats, inside, pair_probabilities
from stemloop.predictors.loop.sampling import sample_structures
from stemloop.predictors.loop.terms import SHAPES, tables
from stemloop.runtime.errors import InputError
from stemloop.runtime.jit import kernel
from stemloop.structure.decoders import Decoder
from stemloop.structure.probabilities import SMALLEST_PROBABILITY, PairProbabilities


@dataclass(frozen=True)
class ProbingCurve:
    """The score that a base adds by pairing, against its reactivity: straight between the knots, level beyond."""

    reactivities: list[float]
    scores: list[float]

    def weights(self, reactivity: Floats) -> Floats:
        return np.exp(np.nan_to_num(np.interp(reactivity, self.reactivities, self.scores)))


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
    probing: ProbingCurve
    decoder: Decoder
    notes: dict[str, Any] = field(default_factory=dict)  # how it was fitted

    @cached_property
    def weights(self) -> Floats:
        return np.exp(self.scores)

    def base_weights(self, query: Query) -> BaseWeights:
        ones = np.ones(len(query.sequence))
        pairing = ones if query.reactivity is None else self.probing.weights(query.reactivity)
        if (constraint := query.constraint) is None:
            return BaseWeights(pairing, pairing, ones, np.zeros(len(ones), np.int32))
        return BaseWeights(
            pairing * constraint.may_open,
            pairing * constraint.may_close,
            ones * constraint.may_stay_unpaired,
            _domains(constraint.forced),
        )

    def predict(self, query: Query, samples: int, seed: int) -> Ensemble:
        bases = encode(query.sequence)
        evidence = self.base_weights(query)
        sums = inside(bases, evidence, self.weights)
        if sums.prefix[-1] == 0:
            raise InputError(UNSATISFIABLE)
        pairs = PairProbabilities(
            len(bases), *pair_probabilities(bases, evidence, self.weights, sums, SMALLEST_PROBABILITY)
        )
        if not np.isfinite(pairs.p).all():
            raise InputError("rival helices differ by more than floating point can hold; use a smaller window")
        if not samples:
            return Ensemble(pairs, np.empty((0, len(bases)), np.int32))
        return Ensemble(pairs, sample_structures(bases, evidence, self.weights, sums, samples, seed))

    def parts(self) -> tuple[dict[str, Any], Tensors]:
        description = {"probing": asdict(self.probing), "decoder": asdict(self.decoder), "notes": self.notes}
        return description, tables(self.scores.astype(np.float32))

    def save(self, path: Path) -> None:
        write_model(path, LOOP_FORMAT, *self.parts())

    @classmethod
    def from_parts(cls, description: dict[str, Any], tensors: Tensors) -> "LoopModel":
        scores = np.concatenate([tensors[name].ravel() for name in SHAPES], dtype=np.float64)
        return cls(
            scores, ProbingCurve(**description["probing"]), Decoder(**description["decoder"]), description["notes"]
        )
