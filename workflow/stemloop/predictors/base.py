"""What every predictor takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import Constraint
from stemloop.formats.records import Reactivity
from stemloop.structure.decoders import Decoder
from stemloop.structure.probabilities import PairProbabilities

UNSATISFIABLE = "no structure satisfies its constraint"


@dataclass(frozen=True)
class Query:
    sequence: str
    reactivity: Reactivity | None = None
    constraint: Constraint | None = None  # its forced pairs are nested and canonical

    def window(self, start: int, stop: int) -> "Query":
        return Query(
            self.sequence[start:stop],
            None if self.reactivity is None else self.reactivity[start:stop],
            None if self.constraint is None else self.constraint.window(start, stop),
        )


@dataclass(frozen=True)
class Ensemble:
    pairs: PairProbabilities
    samples: NDArray[np.int32]  # one pair table a row
    families: tuple[str, ...] = ()  # whose profiles supported it, window by window; "" where none did


class Predictor(Protocol):
    @property
    def method(self) -> str: ...

    @property
    def decoder(self) -> Decoder:
        """The decoder and thresholds that did best on validation data."""

    def predict(self, query: Query, samples: int, seed: int) -> Ensemble: ...


@runtime_checkable
class BatchPredictor(Protocol):
    """A predictor whose second half is faster on many RNAs at once. `predict` is both halves on one."""

    def gather(self, query: Query, samples: int, seed: int) -> Any: ...

    def conclude(self, gathered: Sequence[Any], samples: int) -> list[Ensemble]: ...
