"""Loops of an RNA, matched to solved loops with the same topology and a similar sequence.

A loop is a walk along an unpaired strand, across the pair at its end, along the next strand, and so on until it
closes. That describes hairpins, internal loops and junctions, and also the loops of pseudoknots.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist
from scipy.special import expit

from stemloop.formats.coordinates import C1S, C2, C3S
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.tertiary.library import Template
from stemloop.tertiary.matches import Match, sharing
from stemloop.tertiary.pairing import Pairing

Strands = list[tuple[int, int]]  # each one's first and last residue, which are paired
Topology = tuple[bool, tuple[int, ...]]  # whether the walk closes, and the lengths of its strands

# The log-odds that a fragment has the loop's shape: to start with; for each unpaired base that is the same, a
# transition or a transversion; and for each closing base, gained if it is the same and lost if not.
# Fitted on validation chains, with no relative to take fragments from.
_PRIOR, _UNPAIRED_SCORES, _CLOSING_SCORE = -1.5, np.array([0.5, -0.1, -0.7]), 0.23
_COMPARED, _FRAGMENTS = 20, 4  # for each loop: the fragments of most trust, and how many of those are used
_SHAPE_ATOMS, _LIKE_WITHIN = [C1S, C2, C3S], 0.7  # Å
_LEAST_TRUST, _MOST_TRUST = 0.1, 0.9


def _without_lone_pairs(structure: PairTable) -> PairTable:
    """Predictions and solved structures often differ in those."""
    padded = np.pad(structure, 1, constant_values=UNPAIRED)
    is_stacked = (padded[:-2] == structure + 1) | ((padded[2:] == structure - 1) & (structure > 0))
    return np.where(is_stacked, structure, UNPAIRED)


def loops_of(structure: PairTable) -> Iterator[tuple[bool, Strands]]:
    """Each loop, with whether it closes. The one that does not runs from the first paired base to the last."""
    partners = _without_lone_pairs(structure).tolist()
    paired = [place for place, partner in enumerate(partners) if partner != UNPAIRED]
    ends = dict(pairwise(paired))
    for start in (*(partners[first] for first in paired[:1]), *paired):
        strands, first = [], start
        while first in ends:
            strands.append((first, last := ends.pop(first)))
            first = partners[last]
        is_stack = len(strands) == 2 and all(last == first + 1 for first, last in strands)
        if strands and not (is_stack and first == start):
            yield first == start, strands


def _topology(closes: bool, strands: Strands) -> Topology:
    return closes, tuple(last - first for first, last in strands)


def _residues(strands: Strands) -> NDArray[np.int64]:
    return np.array([place for first, last in strands for place in range(first, last + 1)])


def _typicality(fragments: Sequence[Match]) -> NDArray[np.float64]:
    """How like the others each one is in shape, so that a loop that was built wrongly or bent by a protein loses."""
    shapes = np.array([pdist(own.coordinates[:, _SHAPE_ATOMS].reshape(-1, 3)) for own in fragments])
    misfits = np.nanmean((shapes[:, None] - shapes) ** 2, axis=2)
    return np.average(1 / (1 + misfits / _LIKE_WITHIN**2), axis=1, weights=[own.trust**2 for own in fragments])


class MotifIndex:
    """The loops of solved chains, by topology. One that closes is listed from each of its strands."""

    def __init__(self, templates: Sequence[Template]) -> None:
        self._loops: dict[Topology, list[tuple[Template, NDArray[np.int64]]]] = defaultdict(list)
        for template in templates:
            for closes, strands in loops_of(template.structure):
                for turn in range(len(strands) if closes else 1):
                    turned = strands[turn:] + strands[:turn]
                    self._loops[_topology(closes, turned)].append((template, _residues(turned)))

    def search(self, pairing: Pairing) -> list[list[Match]]:
        """For each loop that has any: its fragments, the best first."""
        found = []
        for closes, strands in loops_of(pairing.structure):
            if not (solved := self._loops.get(_topology(closes, strands))):
                continue
            places = _residues(strands)
            ours, theirs = pairing.bases[places], np.array([own.bases[residues] for own, residues in solved])
            changes = np.where(ours == theirs, 0, np.where(ours % 2 == theirs % 2, 1, 2))
            scores = np.where(
                np.isin(places, strands), np.where(changes, -1, 1) * _CLOSING_SCORE, _UNPAIRED_SCORES[changes]
            )
            trusts = expit(_PRIOR + scores.sum(axis=1)).clip(max=_MOST_TRUST)
            near = [k for k in np.argsort(-trusts, kind="stable")[:_COMPARED] if trusts[k] >= _LEAST_TRUST]
            if near:
                fragments = [Match(solved[k][0], solved[k][1], places, trusts[k]) for k in near]
                best = np.argsort(-trusts[near] * _typicality(fragments), kind="stable")[:_FRAGMENTS]
                found.append(sharing([fragments[k] for k in best], trusts[near][best] ** 2, trusts.max()))
        return found
