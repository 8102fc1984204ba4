"""The profiles that fit an RNA best, with their pairs projected onto it."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, Bases
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.predictors.homology.alignment import UNALIGNED, Columns, align, realign
from stemloop.predictors.homology.library import ProfileLibrary
from stemloop.predictors.homology.screen import LANES, screen
from stemloop.runtime.jit import kernel

_SCREENED = 4 * LANES  # profiles shortlisted by sequence identity, which get an approximate score
_ALIGNED = 10  # the best of those, which are aligned in full
_REALIGNMENTS = 2  # at most; an alignment that does not change ends them

# What each projected pair adds to a hit's score, if all members have it.
_CANONICAL_GAIN = 0.7
_AFFINITY_GAIN = 2  # times the square root of the loop model's probability
_MISMATCH_COST = 2.5
_COVARYING_MATCH = 0.2  # a pair gains 1 more if one of its bases fits its column worse than this


class Hits(NamedTuple):
    """One row for each profile, best first."""

    profiles: NDArray[np.int64]
    scores: NDArray[np.float64]
    partners: NDArray[np.int32]  # [hit, base]
    shares: NDArray[np.float32]  # of the profile's members that have that pair; NaN where the base is not aligned
    matches: NDArray[np.float32]  # how well the base fits its column


@kernel
def _project_onto(
    bases: Bases,
    states: NDArray[np.float64],
    affinity: NDArray[np.float32],
    profiles: NDArray[np.int64],
    columns: Columns,
    starts: NDArray,
    partners_of: NDArray,
    shares_of: NDArray,
) -> Hits:
    """Align the RNA to each of `profiles`, and carry their pairs over to it.

    `states` is [0 or 1, base] and `affinity` [base, base]. The last four arguments are the whole library's.
    A hit gains by each pair that can form, most if the loop model favours it or it covaries.
    """
    count = len(profiles)
    n = len(bases)
    scores = np.zeros(count)
    partners = np.full((count, n), UNPAIRED, np.int32)
    shares = np.full((count, n), np.nan, np.float32)
    matches = np.zeros((count, n), np.float32)
    for hit, profile in enumerate(profiles):
        start, stop = starts[profile], starts[profile + 1]
        partner, share = partners_of[start:stop], shares_of[start:stop]
        scores[hit], base_of = align(bases, states, columns, start, stop)
        for _ in range(_REALIGNMENTS):
            earlier = base_of
            scores[hit], base_of = realign(bases, states, affinity, columns, start, partner, share, earlier)
            if (base_of == earlier).all():
                break
        for column, i in enumerate(base_of):
            if i == UNALIGNED:
                continue
            shares[hit, i] = 0
            matches[hit, i] = columns.emission[bases[i], start + column] / 20 if bases[i] < 4 else 0
            if partner[column] != UNPAIRED and base_of[partner[column]] != UNALIGNED:
                j = base_of[partner[column]]
                weight = share[column] / 16
                partners[hit, i] = j
                shares[hit, i] = weight
                if j < i:
                    covaries = min(matches[hit, i], matches[hit, j]) < _COVARYING_MATCH
                    gain = _CANONICAL_GAIN + _AFFINITY_GAIN * affinity[j, i] + covaries
                    scores[hit] += weight * (gain if CAN_PAIR[bases[i], bases[j]] else -_MISMATCH_COST)
    order = np.argsort(-scores)
    return Hits(profiles[order], scores[order], partners[order], shares[order], matches[order])


def _states(pairing: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.stack((pairing.sum(axis=1), pairing.sum(axis=0))).astype(np.float64)


def project(bases: Bases, pairing: NDArray[np.float32], library: ProfileLibrary, profiles: NDArray[np.int64]) -> Hits:
    """The hits of just those profiles."""
    tables = (library.columns, library.starts, library.partner, library.share)
    return _project_onto(bases, _states(pairing), np.sqrt(pairing + pairing.T), profiles, *tables)


def search(
    bases: Bases,
    pairing: NDArray[np.float32],
    library: ProfileLibrary,
    hidden: Collection[str] = (),
    known: Collection[str] = (),
) -> tuple[Hits, float]:
    """The hits, and the lead of the best screened profile over the upper quartile.

    `pairing` is [i, j]: the loop model's probabilities, above the diagonal.
    """
    profiles = library.shortlist(bases, _SCREENED, hidden, known)
    rough = screen(bases, _states(pairing), library.columns, library.starts[profiles], library.lengths[profiles])
    order = np.argsort(-rough, kind="stable")
    lead = rough[order[0]] - rough[order[len(order) // 4]] if len(order) else 0.0
    return project(bases, pairing, library, profiles[order[:_ALIGNED]]), lead
