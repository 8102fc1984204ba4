"""From the network's probabilities to calibrated ones."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import PairTable
from stemloop.predictors.tvae.candidates import Candidates
from stemloop.predictors.tvae.features import BaseFeature, PairFeature, SupportFeature
from stemloop.structure.decoders import gha
from stemloop.structure.probabilities import PairProbabilities
from stemloop.structure.tuning import ValidationSet, mean_f1

Probabilities = NDArray[np.float64]
Case = tuple[Candidates, PairProbabilities, PairTable]

# `calibrate` tries every combination of these two on validation data.
_LOOP_SHARES = (0.0, 0.2, 0.4, 0.6)
_GATES = (0.8, 1.0, 1.2, 1.5)  # profile score per base
_GATE_WIDTH = 0.1  # score per base over which the loop model fades out
_TIE = 0.002  # blends this close in F1 count as equally good


def logit(p: Probabilities) -> Probabilities:
    p = np.clip(p, 1e-6, 1 - 1e-6)
    return np.log(p / (1 - p))


def sigmoid(x: Probabilities) -> Probabilities:
    return 0.5 + 0.5 * np.tanh(x / 2)


@dataclass(frozen=True)
class Calibration:
    """Where no profile scores `gate` a base, the loop model is mixed in at `loop_share`. Then log-odds are scaled.

    The loop model knows no pseudoknots, so it loses `knot_trust` of its say over pairs that would make one.
    """

    loop_share: float = 0.0
    gate: float = 1.0
    slope: float = 1.0
    offset: float = 0.0
    knot_trust: float = 0.0

    def __call__(self, candidates: Candidates, predicted: PairProbabilities) -> PairProbabilities:
        """`predicted` is what the network gives each candidate."""
        score_per_base = candidates.support[SupportFeature.SCORE_PER_BASE]
        share = self.loop_share * sigmoid((self.gate - score_per_base) / _GATE_WIDTH)
        if self.knot_trust:
            paired = candidates.of_bases[:, [BaseFeature.LOOP_OPENS, BaseFeature.LOOP_CLOSES]]
            free = np.maximum(1 - paired.sum(axis=1, dtype=np.float64), 0)
            crosses = np.minimum(candidates.of_pairs[:, PairFeature.LOOP_CROSSING].astype(np.float64), 1)
            share = share * (1 - self.knot_trust * crosses * free[candidates.i] * free[candidates.j])
        blended = (1 - share) * predicted.p + share * candidates.of_pairs[:, PairFeature.LOOP_PROBABILITY].astype(
            np.float64
        )
        scaled = sigmoid(self.slope * logit(blended) + self.offset)
        return replace(predicted, p=scaled).capped()

    def applied(self, sets: Sequence[Sequence[Case]]) -> list[ValidationSet]:
        return [[(self(candidates, p), known) for candidates, p, known in cases] for cases in sets]


def calibrate(sets: Sequence[Sequence[Case]], with_loop_model: bool) -> Calibration:
    """The blend with the best F1, then the rescaling with the best likelihood. Every set counts the same."""
    from sklearn.linear_model import LogisticRegression

    f1s = {
        choice: mean_f1(Calibration(*choice, knot_trust=1.0).applied(sets), gha, None)
        for choice in product(_LOOP_SHARES if with_loop_model else [0.0], _GATES)
    }
    # Held-out families are still more like the training data than new ones, so ties go to the loop model.
    tied = [choice for choice, value in f1s.items() if value >= max(f1s.values()) - _TIE]
    blend = Calibration(*max(tied, key=lambda choice: (choice[0], f1s[choice])), knot_trust=1.0)
    rows = [
        (logit(blend(c, p).p), known[c.i] == c.j, np.full(len(c.i), 1 / len(cases) / len(known)))
        for cases in sets
        for c, p, known in cases
    ]
    logits, truth, weights = map(np.concatenate, zip(*rows, strict=True))
    if len(set(truth)) < 2:
        return blend
    fit = LogisticRegression(C=1e4).fit(logits[:, None], truth, sample_weight=weights / weights.mean())
    return replace(blend, slope=float(fit.coef_[0, 0]), offset=float(fit.intercept_[0]))
