"""Users' solved structures as evidence for a related RNA."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, encode
from stemloop.formats.coordinates import Chain
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.predictors.homology.alignment import UNALIGNED, align, columns_of, states_of
from stemloop.tertiary.geometry import Distributions, binned_geometry
from stemloop.tertiary.nucleotides import base_pairs
from stemloop.tertiary.pairing import Pairing

# Unrelated RNAs of like shape stay below these alignment scores.
_LEAST_SCORE = 30
_LEAST_SCORE_PER_BASE = 0.9
_TRUST = 0.95  # the template's share of a distribution that it covers


class Match(NamedTuple):
    template: Chain
    residues: NDArray[np.int64]  # of the template
    places: NDArray[np.int32]  # theirs in the RNA


def aligned(pairing: Pairing, chain: Chain) -> tuple[float, Match]:
    bases = encode(chain.sequence)
    columns = columns_of(bases, base_pairs(bases, chain.coordinates))
    score, place_of = align(pairing.bases, states_of(pairing.structure), columns, 0, len(bases))
    residues = np.flatnonzero(place_of != UNALIGNED)
    return score, Match(chain, residues, place_of[residues])


def best_template(pairing: Pairing, templates: Sequence[Chain]) -> Match | None:
    """Overhangs are not held against a template, which may be a part of the RNA or hold it."""
    fitting = []
    for score, match in (aligned(pairing, template) for template in templates):
        score += 0.3 * abs(len(pairing.bases) - len(match.template.sequence))
        if score >= max(_LEAST_SCORE, _LEAST_SCORE_PER_BASE * len(match.places)):
            fitting.append((score, match))
    return max(fitting, key=lambda found: found[0])[1] if fitting else None


def with_template_pairs(pairing: Pairing, match: Match) -> Pairing:
    """Where the template covers the RNA, its pairs that can form replace the predicted ones."""
    known = base_pairs(encode(match.template.sequence), match.template.coordinates)
    place_of = np.full(len(known) + 1, UNPAIRED)
    place_of[match.residues] = match.places
    structure = pairing.structure.copy()
    partners = place_of[known[match.residues]]
    structure[np.isin(structure, match.places)] = UNPAIRED
    structure[match.places] = np.where(
        CAN_PAIR[pairing.bases[match.places], pairing.bases[partners]], partners, UNPAIRED
    )
    return Pairing.certain(pairing.bases, structure)


def add_template_geometry(predicted: Distributions, match: Match) -> None:
    """Between covered residues, move most of each distribution to around the template's value."""
    bins = binned_geometry(encode(match.template.sequence)[match.residues], match.template.coordinates[match.residues])
    for chances, own in zip(predicted, bins, strict=True):
        numbers = np.arange(chances.shape[-1])
        # The heavy tails let a start that is far off still feel the way.
        peaks = (1 + (numbers - numbers[:, None]) ** 2) ** -1.5
        covered = np.ix_(match.places, match.places)
        chances[covered] = (1 - _TRUST) * chances[covered] + (_TRUST * peaks / peaks.sum(axis=1, keepdims=True)).astype(
            np.float32
        )[own]
