"""Fitting how much a reactivity counts against pairing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.formats.records import Record
from stemloop.predictors.loop.model import ProbingCurve
from stemloop.predictors.probing import normalised
from stemloop.structure.partition import Floats

_KNOTS = (0.0, 0.1, 0.25, 0.5, 0.8, 1.3, 2.0)
# Which curve A, C, G, U and other bases follow. DMS methylates A and C alike, and G and U far less.
_CURVE_OF_BASE = {"shape": np.array([0, 0, 0, 0, 0]), "dms": np.array([0, 0, 1, 2, -1])}
# Neighbouring bases err together, so their odds are not independent and count for less. Chosen by cross-validation.
_SHARE_OF_ODDS = 0.45
_PAIRING_BONUS = 0.1


def _falling_log_odds(reactivity: Floats, is_paired: NDArray[np.bool_]) -> Floats:
    """[knot]: the log-odds of pairing from a logistic regression in which the two states weigh the same."""
    if len(set(is_paired)) < 2:
        return np.zeros(len(_KNOTS))
    from_steps = np.tri(len(_KNOTS))  # the parameters are the value at 0, then the step down to each later knot
    features = np.array([np.interp(reactivity, _KNOTS, step) for step in from_steps.T]).T
    weights = 0.5 / np.where(is_paired, is_paired.mean(), 1 - is_paired.mean())

    def loss(steps: Floats) -> float:
        return weights @ np.logaddexp(0, np.where(is_paired, -1, 1) * (features @ steps)) + steps @ steps

    bounds = [(None, None), *[(None, 0)] * (len(_KNOTS) - 1)]
    return from_steps @ minimize(loss, np.zeros(len(_KNOTS)), bounds=bounds).x


def fit_probing_curves(records: Sequence[Record], probe: str) -> list[ProbingCurve]:
    """A curve for each of A, C, G and U. One whose reactivities say nothing of pairing comes out flat."""
    parts = []
    for record in records:
        assert record.reactivity is not None and record.structure is not None
        own = encode(record.sequence)
        parts.append((own, normalised(own, record.reactivity, probe)[0], record.structure != UNPAIRED))
    bases, reactivity, is_paired = map(np.concatenate, zip(*parts, strict=True))
    curves = []
    for curve in _CURVE_OF_BASE[probe][:4]:
        used = (_CURVE_OF_BASE[probe][bases] == curve) & ~np.isnan(reactivity)
        scores = _SHARE_OF_ODDS * _falling_log_odds(reactivity[used], is_paired[used]) + _PAIRING_BONUS * used.any()
        curves.append(ProbingCurve(list(_KNOTS), scores.round(3).tolist()))
    return curves
