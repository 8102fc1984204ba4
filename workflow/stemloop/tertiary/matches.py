"""Residues of a solved chain that stand for residues of an RNA, and what they say of its geometry."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import Bases
from stemloop.formats.coordinates import Coordinates
from stemloop.tertiary.geometry import Distributions, binned_geometry
from stemloop.tertiary.library import Template


class Match(NamedTuple):
    template: Template
    residues: NDArray[np.int64]  # of the template
    places: NDArray[np.int64]  # theirs in the RNA
    trust: float  # its share of each distribution that it covers

    @property
    def bases(self) -> Bases:
        return self.template.bases[self.residues]

    @property
    def coordinates(self) -> Coordinates:
        return self.template.coordinates[self.residues]


def trust_by_place(matches: Sequence[Match], length: int) -> NDArray[np.float64]:
    """[base]: the trust that the matches have there together, which is 0 where none covers it."""
    doubt = np.ones(length)
    for match in matches:
        doubt[match.places] *= 1 - match.trust
    return 1 - doubt


def sharing(matches: Sequence[Match], weights: NDArray, trust: float) -> list[Match]:
    """Alternatives for the same residues, which together have that trust when they are added in this order."""
    shares = trust * weights / weights.sum()
    of_rest = shares / (1 - np.cumsum(shares) + shares)
    return [match._replace(trust=own) for match, own in zip(matches, of_rest.tolist(), strict=True)]


def add_geometry(predicted: Distributions, matches: Sequence[Match]) -> None:
    """Move a share of each covered distribution to around the match's value. Later matches share what is left."""
    for match in reversed(matches):
        covered = np.ix_(match.places, match.places)
        for chances, bins in zip(predicted, binned_geometry(match.bases, match.coordinates), strict=True):
            numbers = np.arange(chances.shape[-1])
            # The heavy tails let a start that is far off still feel the way.
            peaks = (1 + (numbers - numbers[:, None]) ** 2) ** -1.5
            peaks = (match.trust * peaks / peaks.sum(axis=1, keepdims=True)).astype(np.float32)
            chances[covered] = np.float32(1 - match.trust) * chances[covered] + peaks[bins]
