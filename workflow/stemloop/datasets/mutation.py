"""Made-up relatives of an RNA, which keep its structure as real ones do."""

import numpy as np

from stemloop.formats.alphabet import CAN_PAIR, Bases
from stemloop.formats.dotbracket import UNPAIRED, PairTable

# A base becomes [A, C, G, U] with these chances. Transitions are twice as likely as each transversion.
_SUBSTITUTIONS = np.array([[0, 1, 2, 1], [1, 0, 1, 2], [2, 1, 0, 1], [1, 2, 1, 0], [1, 1, 1, 1]]) / 4
_PAIRS = np.array([(2, 1), (1, 2), (0, 3), (3, 0), (2, 3), (3, 2)], np.uint8)  # GC, CG, AU, UA, GU, UG
_PAIR_SHARES = np.array([0.29, 0.27, 0.17, 0.17, 0.05, 0.05])
_LOOP_SHARES = (0.33, 0.19, 0.21, 0.27)
_STRETCH = 6  # bases that share a rate, since motifs are conserved as a whole
_INDELS_PER_SUBSTITUTION = 0.12
_MEAN_INDEL = 2  # bases


def _substituted(bases: Bases, structure: PairTable, rate: float, rng: np.random.Generator) -> Bases:
    places = np.arange(len(bases))
    rates = rate * rng.exponential(size=len(bases) // _STRETCH + 2)[(places + rng.integers(_STRETCH)) // _STRETCH]
    is_hit = rng.random(len(bases)) < -np.expm1(-rates)
    is_paired = (structure != UNPAIRED) & CAN_PAIR[bases, bases[structure]]
    changed = bases.copy()
    alone = np.flatnonzero(is_hit & (structure == UNPAIRED))
    changed[alone] = (rng.random((len(alone), 1)) > _SUBSTITUTIONS[bases[alone]].cumsum(axis=1)).sum(axis=1)
    forgotten = alone[rng.random(len(alone)) < 1 - np.exp(-rates[alone] / 2)]  # changed again and again
    changed[forgotten] = rng.choice(4, len(forgotten), p=_LOOP_SHARES)
    opening = np.flatnonzero(is_hit & is_paired & (structure > places))
    changed[opening], changed[structure[opening]] = rng.choice(_PAIRS, len(opening), p=_PAIR_SHARES).T
    return changed


def simulated_relative(
    bases: Bases, structure: PairTable, rate: float, rng: np.random.Generator, indels: float = _INDELS_PER_SUBSTITUTION
) -> tuple[Bases, PairTable]:
    """With about `rate` changes a base. A pair changes as a whole, and only long loops gain or lose bases."""
    changed = _substituted(bases, structure, rate, rng)
    is_free = np.pad(structure == UNPAIRED, 2, constant_values=True)
    is_deep_in_loop = np.convolve(is_free, np.ones(5), "valid") == 5
    copies = np.ones(len(bases), np.int64)
    for place in np.flatnonzero(is_deep_in_loop & (rng.random(len(bases)) < 2 * indels * rate)):
        size = rng.geometric(1 / _MEAN_INDEL)
        if rng.random() < 0.5:
            copies[place] += size
        else:
            copies[place : place + size] *= ~is_deep_in_loop[place : place + size]
    if not copies.any():
        return changed, structure
    source, new_place = np.repeat(np.arange(len(bases)), copies), np.cumsum(copies) - 1
    is_inserted = np.append(False, source[1:] == source[:-1])
    relative = np.where(is_inserted, rng.integers(4, size=len(source)), changed[source]).astype(np.uint8)
    partners = np.where(structure[source] == UNPAIRED, UNPAIRED, new_place[structure[source]])
    return relative, partners.astype(np.int32)
