"""What every predictor takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import Constraint
from stemloop.formats.records import Reactivity
from stemloop.structure.decoders import Decoder
from stemloop.structure.probabilities import PairProbabilities

if TYPE_CHECKING:
    from stemloop.families.search import Hit
    from stemloop.predictors.homology.domains import Domain

UNSATISFIABLE = "no structure satisfies its constraint"


@dataclass(frozen=True)
class Query:
    sequence: str
    reactivity: Reactivity | None = None
    constraint: Constraint | None = None  # its forced pairs are nested and canonical
    domain: "Domain | None" = None  # if it is all of a known family's domain
    probe: str = "shape"  # what the reactivities measure: "shape" or "dms"
    probing_weight: float = 1.0  # a factor on what the loop model makes of the reactivities
    cut: int = 0  # of two strands, the length of the first

    def window(self, start: int, stop: int) -> "Query":
        return Query(
            self.sequence[start:stop],
            None if self.reactivity is None else self.reactivity[start:stop],
            None if self.constraint is None else self.constraint.window(start, stop),
            probe=self.probe,
        )

    def select(self, kept: NDArray[np.bool_], unpaired: NDArray[np.bool_]) -> "Query":
        """The `kept` bases alone, of which the `unpaired` ones pair with nothing."""
        is_free = self.constraint is None and not unpaired[kept].any()
        return Query(
            np.frombuffer(self.sequence.encode(), np.uint8)[kept].tobytes().decode(),
            None if self.reactivity is None else self.reactivity[kept],
            None if is_free else (self.constraint or Constraint.free(len(kept))).select(kept, unpaired),
            probe=self.probe,
        )


@dataclass(frozen=True)
class Ensemble:
    pairs: PairProbabilities
    samples: NDArray[np.int32]  # one pair table a row
    families: tuple[str, ...] = ()  # without a model, whose profiles fit it, window by window; "" where none did
    with_quadruplexes: str = ""  # if they were allowed, the structure in ViennaRNA's notation; no pair table holds them
    binding_energy: float = float("nan")  # of two strands


class Predictor(Protocol):
    @property
    def method(self) -> str: ...

    @property
    def decoder(self) -> Decoder:
        """The decoder and thresholds that did best on validation data."""

    def predict(self, query: Query, samples: int, seed: int) -> Ensemble: ...


@runtime_checkable
class FamilyPredictor(Predictor, Protocol):
    """A predictor that knows families. `predict` is `gather`, then `conclude`, which is faster on many RNAs."""

    @property
    def loop_model(self) -> Predictor | None: ...

    def locate(self, query: Query) -> "tuple[list[Hit], list[Domain]]": ...

    def gather(self, query: Query, samples: int, seed: int) -> Any: ...

    def conclude(self, gathered: Sequence[Any], samples: int) -> list[Ensemble]: ...
