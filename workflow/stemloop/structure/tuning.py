"""Choosing a decoder and its threshold on validation data."""

from collections.abc import Callable, Sequence

import numpy as np

from stemloop.formats.dotbracket import PairTable
from stemloop.structure.decoders import Decoder, gha, mea
from stemloop.structure.metrics import f1
from stemloop.structure.probabilities import PairProbabilities

ValidationSet = Sequence[tuple[PairProbabilities, PairTable]]

_PHIS = (-2.5, -2.0, -1.5, -1.25, -1.0, -0.75, -0.5, -0.25, 0.0, 0.5)
_GAMMAS = (0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 10.0)
# From a nested model, pairs that cross are rivals and no pseudoknot, so GHA must be clearly better to be the default.
_MARGIN_FOR_CROSSING = 0.005


def mean_f1(sets: Sequence[ValidationSet], decode: Callable[..., PairTable], setting: float | None) -> float:
    """Every set counts the same, whatever its size."""
    return float(np.mean([np.mean([f1(decode(pairs, setting), known) for pairs, known in rows]) for rows in sets]))


def choose_decoder(sets: Sequence[ValidationSet]) -> tuple[Decoder, list[tuple[str, float, float]]]:
    """The best decoder, and each trial as (decoder, phi or gamma, F1)."""
    trials = [
        (name, value, mean_f1(sets, decode, value))
        for name, decode, values in (("mea", mea, _GAMMAS), ("gha", gha, _PHIS))
        for value in values
    ]
    ranked = sorted(trials, key=lambda trial: -trial[2])
    best = {name: value for name, value, _ in reversed(ranked)}
    top_f1 = {name: score for name, _, score in reversed(ranked)}
    name = "gha" if top_f1["gha"] > top_f1["mea"] + _MARGIN_FOR_CROSSING else "mea"
    return Decoder(name, phi=best["gha"], gamma=best["mea"]), trials
