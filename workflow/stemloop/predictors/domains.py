"""Folding an RNA that holds known families among other sequence.

The network learnt from RNAs that are one family from end to end. So each family's domain is folded on its own, and the
loop model folds the rest with the domains cut out.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import UNPAIRED
from stemloop.predictors.base import Ensemble, FamilyPredictor, Query
from stemloop.predictors.windows import predict_in_windows
from stemloop.structure.probabilities import PairProbabilities

if TYPE_CHECKING:
    from stemloop.predictors.homology.domains import Domain

_STUB = 4  # bases that stand for a domain in the rest, so that a helix can close around it


class _Assembly:
    """Pairs and samples gathered from parts of an RNA. Earlier parts have the first claim on a base."""

    def __init__(self, length: int, samples: int) -> None:
        self._pairs: list[PairProbabilities] = []
        self._unpaired = np.ones(length)
        self._samples = np.full((samples, length), UNPAIRED, np.int32)

    def add(self, part: Ensemble, places: NDArray[np.int32]) -> None:
        """`places` is [base of the part]: its place in the RNA."""
        i, j = places[part.pairs.i], places[part.pairs.j]
        p = part.pairs.p * self._unpaired[i] * self._unpaired[j]
        self._pairs.append(replace(part.pairs, i=i, j=j, p=p))
        self._unpaired[places] = np.maximum(self._unpaired[places] - part.pairs.sum_by_base(p), 0)
        is_free = self._samples[:, places] == UNPAIRED
        rows, own = np.nonzero((part.samples != UNPAIRED) & is_free & np.take_along_axis(is_free, part.samples, 1))
        self._samples[rows, places[own]] = places[part.samples[rows, own]]

    def ensemble(self) -> Ensemble:
        return Ensemble(PairProbabilities.summed(len(self._unpaired), self._pairs), self._samples)


def domain_query(query: Query, domain: "Domain") -> Query:
    return replace(query.window(domain.start, domain.stop), domain=domain)


def predict_with_domains(
    predictor: FamilyPredictor,
    query: Query,
    domains: "Sequence[tuple[Domain, Ensemble]]",
    window: int,
    samples: int,
    seed: int,
    advance: Callable[[int], object],
) -> Ensemble:
    """`domains` come best first, each with its own ensemble. `advance` is told of the bases finished."""
    length = len(query.sequence)
    places = np.arange(length, dtype=np.int32)
    assembly = _Assembly(length, samples)
    is_inside = np.zeros(length, np.bool_)
    for domain, ensemble in domains:
        own = slice(domain.start, domain.stop)
        assembly.add(ensemble, places[own])
        is_inside[own] = True

    is_stub = is_inside & ~np.append(np.zeros(_STUB, np.bool_), is_inside)[:length]
    is_rest = ~is_inside | is_stub
    advance(length - int(is_rest.sum()))
    outside = query.select(is_rest, is_inside)
    rest = predict_in_windows(predictor.loop_model or predictor, outside, window, samples, seed, advance)
    assembly.add(rest, places[is_rest])
    return assembly.ensemble()
