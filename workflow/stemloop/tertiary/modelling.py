"""From an RNA's pairs and templates to its ranked models.

The network's distributions take in the motifs and the templates (`matches`), guide coarse models (`assembly`), of which
the best get all their atoms (`refinement`) and a `confidence`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.families.models import FamilyModels
from stemloop.formats.coordinates import C1S, Coordinates
from stemloop.tertiary.assembly import coarse_models
from stemloop.tertiary.comparison import clashes, rmsd, tm_score
from stemloop.tertiary.confidence import expected_tm, residue_confidence, tm_features
from stemloop.tertiary.geometry import Distributions
from stemloop.tertiary.library import Template
from stemloop.tertiary.matches import Match, add_geometry, trust_by_place
from stemloop.tertiary.motifs import MotifIndex
from stemloop.tertiary.nucleotides import BASE_ATOMS
from stemloop.tertiary.pairing import Pairing
from stemloop.tertiary.predictor import GeometryModel
from stemloop.tertiary.refinement import all_atoms, is_sound
from stemloop.tertiary.templates import Candidate, candidates, choose_matches, with_template_pairs

_DISTINCT = 2.0  # Å of RMSD; a start that ends nearer to a better one ranks after all that do not
_SETTLED = 0.9  # the trust from which a template needs no motifs
_SPARE_STARTS = 3  # that are refined in place of tangled ones
_LEAST_TO_LEND = 0.3  # the trust from which a motif lends its nucleotides' shapes


class Solved(NamedTuple):
    """What is searched."""

    templates: Sequence[Template]
    loops: MotifIndex
    families: FamilyModels

    @classmethod
    def of(cls, templates: Sequence[Template], families: FamilyModels) -> "Solved":
        return cls(templates, MotifIndex(templates), families)


class Evidence(NamedTuple):
    pairing: Pairing
    chosen: Sequence[Candidate]  # templates and then weak matches, the best first
    motifs: Sequence[Sequence[Match]]  # for each loop, the best first

    @property
    def templates(self) -> list[Match]:
        return [own.match for own in self.chosen if own.is_template]


class Model(NamedTuple):
    coordinates: Coordinates
    confidence: NDArray[np.float64]  # for each residue, from 0 to 100; 0 without a network
    expected_tm: float  # NaN without a network
    agreement: float  # the mean TM-score to it of the other starts' models


def gather_evidence(pairing: Pairing, is_given: bool, solved: Solved) -> Evidence:
    """Templates correct the pairs, unless those are given. Motifs go to the loops that no trusted template covers."""
    length = len(pairing.bases)
    chosen = choose_matches([*candidates(pairing, solved.templates, solved.families)], length)
    templates = Evidence(pairing, chosen, ()).templates
    if not is_given:
        pairing = with_template_pairs(pairing, templates)
    is_settled = trust_by_place(templates, length) >= _SETTLED
    return Evidence(
        pairing, chosen, [own for own in solved.loops.search(pairing) if not is_settled[own[0].places].all()]
    )


def distributions_of(evidence: Evidence, network: GeometryModel) -> Distributions:
    predicted = network.predict(evidence.pairing)
    fragments = [match for loop in evidence.motifs for match in loop]
    add_geometry(predicted, [*(own.match for own in evidence.chosen), *fragments])
    return predicted


def _distinct_first(found: Sequence[Coordinates], wanted: int) -> list[int]:
    distinct: list[int] = []
    for number, atoms in enumerate(found):
        if len(distinct) < wanted and all(rmsd(atoms[:, C1S], found[k][:, C1S]) > _DISTINCT for k in distinct):
            distinct.append(number)
    return [*distinct, *(number for number in range(len(found)) if number not in distinct)][:wanted]


def _donors(evidence: Evidence, coarse: Coordinates) -> list[Match]:
    """What lends nucleotides their shapes: the templates, and of each trusted motif the fragment nearest the model."""

    def misfit(match: Match) -> float:
        solved, ours = (own[:, BASE_ATOMS].reshape(-1, 3) for own in (match.coordinates, coarse[match.places]))
        return rmsd(np.where(np.isnan(solved), ours, solved), ours)

    trusted = [loop for loop in evidence.motifs if trust_by_place(loop, len(coarse)).max() >= _LEAST_TO_LEND]
    return [*evidence.templates, *(min(loop, key=misfit) for loop in trusted)]


def build_models(
    evidence: Evidence, network: GeometryModel | None, wanted: int, starts: int, seed: int
) -> Iterator[Model]:
    """The best first. There are at least as many starts as models."""
    predicted = distributions_of(evidence, network) if network else None
    found = coarse_models(evidence.pairing, predicted, evidence.templates, max(starts, wanted), seed)
    sound, tangled = list[tuple[int, Coordinates]](), list[tuple[int, Coordinates]]()
    for number in _distinct_first(found, wanted + _SPARE_STARTS):
        if len(sound) < wanted:
            atoms = all_atoms(evidence.pairing, found[number], _donors(evidence, found[number]))
            (sound if is_sound(evidence.pairing.bases, atoms) else tangled).append((number, atoms))
    for number, atoms in [*sound, *sorted(tangled, key=lambda own: clashes(own[1]))][:wanted]:
        places = atoms[:, C1S]
        scores = [tm_score(other[:, C1S], places) for k, other in enumerate(found) if k != number]
        agreement = float(np.mean(scores)) if scores else np.nan
        if predicted:
            features = tm_features(places, predicted, evidence.chosen)
            yield Model(atoms, residue_confidence(places, predicted), expected_tm(features), agreement)
        else:
            yield Model(atoms, np.zeros(len(atoms)), np.nan, agreement)
