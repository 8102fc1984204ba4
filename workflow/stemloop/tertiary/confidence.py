"""How far to trust a model: each residue's expected lDDT, and the expected TM-score of the whole."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from stemloop.tertiary.comparison import rna_scale
from stemloop.tertiary.geometry import BIN_DISTANCES, Distributions, distances
from stemloop.tertiary.templates import Candidate

_NEIGHBOURHOOD = 30  # Å; the distances that count towards a residue's confidence
_TOLERANCES = (1, 2, 4, 8)  # Å; the errors that count as right, each in turn
# The log-odds of a model's TM-score, from `tm_features`. Fitted by benchmarks/model3d_calibration.py.
TM_WEIGHTS = np.array([-0.43, 1.41, 1.29, 0.02])


def residue_confidence(places: NDArray, predicted: Distributions) -> NDArray[np.float64]:
    """From 0 to 100: the chance that a C1' atom's distances to those around it are right, as lDDT counts them."""
    confidence = []
    for residue, lengths in enumerate(distances(places)):
        errors = np.abs(lengths[:, None] - BIN_DISTANCES)
        chances = predicted[0][residue, :, 0]
        right = (chances * np.mean([errors < tolerance for tolerance in _TOLERANCES], axis=0)).sum(axis=1)
        weights = chances @ (BIN_DISTANCES < _NEIGHBOURHOOD) * (lengths > 0) + 1e-9
        confidence.append(100 * np.average(right, weights=weights))
    return np.array(confidence)


def tm_features(places: NDArray, predicted: Distributions, chosen: Sequence[Candidate]) -> NDArray[np.float64]:
    """A constant; how well the C1' distances meet their distributions, on TM-score's scale; the best match; length."""
    length = len(places)
    closeness = [
        (chances[:, 0] / (1 + ((lengths[:, None] - BIN_DISTANCES) / rna_scale(length)) ** 2)).sum(axis=1).mean()
        for chances, lengths in zip(predicted[0], distances(places), strict=True)
    ]
    best = max((own.quality * len(own.match.places) / length for own in chosen), default=0)
    return np.array([1, logit(np.mean(closeness)), best, np.log(length / 80)])


def expected_tm(features: NDArray[np.float64]) -> float:
    return float(expit(TM_WEIGHTS @ features))
