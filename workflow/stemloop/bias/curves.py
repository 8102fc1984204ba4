"""The smooth curves by which a fragment's chance depends on its GC content, structure and position."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from stemloop.bias.estimates import typical_gap
from stemloop.bias.features import Floats
from stemloop.bias.transcriptome import CAUSES, Integers, Transcriptome

# Each factor's causes, with the degree of their polynomials. A later cause adds only what the first leaves.
_FACTORS = {
    "gc": {"gc": 5},
    "structure": {"structure": 4, "end_structure": 2},
    "position": {"position": 4, "distance": 2},
}
TERMS = [
    (factor, CAUSES.index(cause), power)
    for factor, causes in _FACTORS.items()
    for cause, degree in causes.items()
    for power in range(1, degree + 1)
]
SLOPES = {factor: TERMS.index((factor, CAUSES.index(factor), 1)) for factor in _FACTORS}  # its square comes next
_GRID = 128
_TRANSCRIPTS_SAMPLED, _FRAGMENTS_SAMPLED = 1000, 200


def typical_gaps(reference: Transcriptome, lengths: Integers) -> Floats:
    """[cause]: its range within a transcript. The reference alone sets it, so folds compare across samples."""
    numbers = np.flatnonzero(reference.lengths >= min(3 * np.median(lengths), reference.lengths.max()))
    rnas, rng = reference.subset(numbers[:: -(-len(numbers) // _TRANSCRIPTS_SAMPLED)]), np.random.default_rng(0)
    owners, draws = np.arange(len(rnas.starts))[:, None], _FRAGMENTS_SAMPLED * max(100 // len(rnas.starts), 1)
    sizes = np.minimum(rng.choice(lengths, (len(owners), draws)), rnas.lengths[owners])
    starts = rnas.starts[owners] + rng.integers(rnas.lengths[owners] - sizes + 1)
    return np.array([typical_gap(values) for values in rnas.causes(owners, starts, starts + sizes)])


@dataclass(frozen=True)
class Curves:
    grids: Floats  # [cause, point]
    scores: Floats  # the log of the bias there; level beyond the grid

    def __call__(self, causes: Floats) -> Floats:
        return sum(map(np.interp, causes, self.grids, self.scores), np.zeros(causes.shape[1:]))


FLAT = Curves(np.zeros((len(CAUSES), 1)), np.zeros((len(CAUSES), 1)))


@dataclass(frozen=True)
class CurveBasis:
    """Polynomials that are uncorrelated within a factor, so that the first's coefficient is the mean slope."""

    centres: Floats  # [cause]
    gaps: Floats
    usual: Floats  # [2, cause]: beyond these only the straight line goes on,
    limits: Floats  # and beyond these nothing
    mixing: Floats  # [power, term]

    @classmethod
    def of(cls, causes: Floats, gaps: Floats) -> "CurveBasis":
        """From the causes of controls, [cause, set, member]."""
        flat = causes.reshape(len(causes), -1)
        low, usual_low, centres, usual_high, high = np.quantile(flat, [0, 0.005, 0.5, 0.995, 1], axis=1)
        ranges = np.array([usual_low, usual_high]), np.array([low - gaps / 2, high + gaps / 2])
        powers = cls(centres, gaps, *ranges, np.eye(len(TERMS))).columns(causes)
        within = (powers - powers.mean(axis=1, keepdims=True)).reshape(-1, len(TERMS)).astype(np.float64)
        same_factor = np.array([[one[0] == other[0] for one in TERMS] for other in TERMS])
        lower = linalg.cholesky(within.T @ within / len(within) * same_factor + 1e-7 * np.eye(len(TERMS)), lower=True)
        return cls(centres, gaps, *ranges, np.linalg.inv(lower / np.diag(lower)).T)

    def _power(self, values: Floats, cause: int, power: int) -> Floats:
        held = np.clip(values, *(self.limits if power == 1 else self.usual)[:, cause])
        return np.prod([(held - self.centres[cause]) / self.gaps[cause]] * power, axis=0, dtype=np.float32)

    def columns(self, causes: Floats) -> Floats:
        """[..., term]"""
        powers = np.stack([self._power(causes[cause], cause, power) for _, cause, power in TERMS], axis=-1)
        return (powers.reshape(-1, len(TERMS)) @ self.mixing.astype(np.float32)).reshape(powers.shape)

    def curves(self, coefficients: Floats) -> Curves:
        grids, scores = np.linspace(self.limits[0], self.limits[1], _GRID, axis=1), np.zeros((len(CAUSES), _GRID))
        for (_, cause, power), weight in zip(TERMS, self.mixing @ coefficients, strict=True):
            scores[cause] += weight * self._power(grids[cause], cause, power)
        return Curves(grids, scores)
