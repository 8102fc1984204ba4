"""Made-up training data: reactivities for known structures, and RNAs whose rival helices make no knot."""

import numpy as np
from numpy.typing import NDArray
from scipy.signal import lfilter
from scipy.special import ndtr

from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.formats.records import Reactivity
from stemloop.predictors.base import Query

# Normalised reactivities at these quantiles, of bases that are unpaired, at the end of a helix, and within one.
# Measured on the profiles that the loop model's curves were fitted to (Hajdin et al. 2013, RMDB and Ribonanza).
_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.85, 0.95, 0.99)
_SHAPE = (
    (0.04, 0.23, 0.51, 0.93, 1.48, 2.37, 4.92),
    (0.0, 0.05, 0.14, 0.3, 0.58, 1.01, 1.81),
    (0.0, 0.02, 0.06, 0.14, 0.29, 0.61, 1.06),
)
_DMS_A_AND_C = (
    (0.05, 0.27, 0.48, 0.66, 0.95, 1.09, 2.08),
    (0.0, 0.02, 0.06, 0.12, 0.27, 0.81, 1.12),
    (0.0, 0.01, 0.04, 0.07, 0.14, 0.37, 0.67),
)
_DMS_G = (
    (0.0, 0.0, 0.0, 0.28, 0.64, 1.06, 1.58),
    (0.0, 0.0, 0.08, 0.34, 0.52, 1.12, 1.67),
    (0.0, 0.0, 0.0, 0.07, 0.18, 0.39, 0.91),
)
_DMS_U = (
    (0.0, 0.07, 0.22, 0.39, 0.61, 1.05, 1.62),
    (0.0, 0.0, 0.09, 0.23, 0.41, 1.22, 1.33),
    (0.0, 0.0, 0.01, 0.09, 0.2, 0.55, 0.76),
)
# [base, state, quantile]
_TABLES = {"shape": np.array([_SHAPE] * 5), "dms": np.array([_DMS_A_AND_C, _DMS_A_AND_C, _DMS_G, _DMS_U, _DMS_G])}
_NEIGHBOUR_CORRELATION = 0.55  # measured likewise, between the quantiles of bases side by side
_DMS_SHARE = 0.4
_MOST_MISREAD = 0.25  # of the bases of a poor profile, which react as a random state does
_SCALE_SPREAD = 0.25
_CLIPPED_SHARE = 0.25  # of profiles
_GAPPED_SHARE = 0.35
_OPENED_REACTIVITY = (1.0, 3.0)
_ALL_OPENED_SHARE = 0.15


def _is_stacked_on(structure: PairTable) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """[base]: whether its pair stacks on that of the base before, and on that of the base after."""
    is_stacked = (structure[:-1] == structure[1:] + 1) & (structure[1:] != UNPAIRED)
    return np.append(False, is_stacked), np.append(is_stacked, False)


def simulated_probing(sequence: str, structure: PairTable, rng: np.random.Generator) -> Query:
    """SHAPE or DMS data of any quality, some of it clipped, and some with gaps."""
    bases, length = encode(sequence), len(sequence)
    probe = "dms" if rng.random() < _DMS_SHARE else "shape"
    states = (structure != UNPAIRED) + np.logical_and(*_is_stacked_on(structure)).astype(np.int64)
    states = np.where(rng.random(length) < _MOST_MISREAD * rng.random() ** 2, rng.integers(3, size=length), states)
    noise = lfilter([(1 - _NEIGHBOUR_CORRELATION**2) ** 0.5], [1, -_NEIGHBOUR_CORRELATION], rng.standard_normal(length))
    rows = _TABLES[probe][bases, states]
    values = np.array([np.interp(rank, _QUANTILES, row) for rank, row in zip(ndtr(noise), rows, strict=True)])
    values *= rng.lognormal(0, _SCALE_SPREAD)
    if rng.random() < _CLIPPED_SHARE:
        values = np.minimum(values, 1)
    if rng.random() < _GAPPED_SHARE:
        start, stop = np.sort(rng.integers(length + 1, size=2))
        values[start:stop] = values[rng.random(length) < 0.2 * rng.random()] = np.nan
    if probe == "dms" and rng.random() < 0.5:
        values[bases >= 2] = np.nan
    return Query(sequence, values, probe=probe)


def with_helix_opened(structure: PairTable, rng: np.random.Generator) -> tuple[PairTable, Reactivity]:
    """The structure without one helix, or without any, and reactivities that show it: high there, and NaN elsewhere.

    A ligand, a protein or heat can do that, whatever the RNA's family has.
    """
    is_opened = np.ones(len(structure), np.bool_)
    if len(paired := np.flatnonzero(structure != UNPAIRED)) and rng.random() > _ALL_OPENED_SHARE:
        strand = np.cumsum(~_is_stacked_on(structure)[0])
        is_opened = strand == strand[rng.choice(paired)]
        is_opened[structure[is_opened]] = True
    high = rng.uniform(*_OPENED_REACTIVITY, len(structure) if rng.random() < 0.5 else 1)
    return np.where(is_opened, UNPAIRED, structure), np.where(is_opened, high, np.nan)


def decoy(rng: np.random.Generator) -> str:
    """A random RNA, or a switch: a hairpin whose loop and 3' strand could pair with its tail instead."""
    gc = rng.uniform(0.35, 0.7)

    def letters(least: int, most: int) -> str:
        return "".join(rng.choice(list("AUGC"), rng.integers(least, most + 1), p=np.repeat([1 - gc, gc], 2) / 2))

    def partner(strand: str) -> str:
        return strand[::-1].translate(str.maketrans("ACGU", "UGCA"))

    if rng.random() < 0.6:
        return letters(25, 150)
    stem, loop = letters(4, 9), letters(4, 8)
    rival = loop[rng.integers(len(loop) - 2) :] + partner(stem)[: rng.integers(2, len(stem) + 1)]
    switch = letters(0, 6) + stem + loop + partner(stem) + letters(0, 6) + partner(rival) + letters(0, 6)
    return switch if rng.random() < 0.5 else partner(switch)
