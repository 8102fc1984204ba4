"""The profiles that fit an RNA best, with their pairs projected onto it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, Bases
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.jit import kernel
from stemloop.predictors.homology.alignment import UNALIGNED, Columns, align

PROFILES_ALIGNED = 28


class Hits(NamedTuple):
    """One row for each profile, best first."""

    profiles: NDArray[np.int64]
    scores: NDArray[np.float64]
    partners: NDArray[np.int32]  # [hit, base]
    shares: NDArray[np.float32]  # of the profile's members that have that pair; NaN where the base is not aligned
    matches: NDArray[np.float32]  # how well the base fits its column


@kernel
def search(
    bases: Bases,
    pairing: NDArray[np.float32],
    profiles: NDArray[np.int64],
    columns: Columns,
    starts: NDArray,
    partner: NDArray,
    share: NDArray,
) -> Hits:
    """`pairing` holds the loop model's probabilities. A hit gains by each pair that can form, most if it covaries."""
    count, n = len(profiles), len(bases)
    states = np.stack((pairing.sum(axis=1), pairing.sum(axis=0))).astype(np.float64)
    scores, partners = np.zeros(count), np.full((count, n), UNPAIRED, np.int32)
    shares, matches = np.full((count, n), np.nan, np.float32), np.zeros((count, n), np.float32)
    for hit, profile in enumerate(profiles):
        start = starts[profile]
        scores[hit], base_of = align(bases, states, columns, start, starts[profile + 1])
        for column, i in enumerate(base_of):
            if i == UNALIGNED:
                continue
            shares[hit, i] = 0
            matches[hit, i] = columns.emission[bases[i], start + column] / 20 if bases[i] < 4 else 0
            other = partner[start + column]
            if other != UNPAIRED and base_of[other] != UNALIGNED:
                j, weight = base_of[other], share[start + column] / 16
                partners[hit, i], shares[hit, i] = j, weight
                if j < i:
                    has_changed = min(matches[hit, i], matches[hit, j]) < 0.2
                    scores[hit] += weight * (1 + pairing[j, i] + has_changed if CAN_PAIR[bases[i], bases[j]] else -2.5)
    order = np.argsort(-scores)
    return Hits(profiles[order], scores[order], partners[order], shares[order], matches[order])
