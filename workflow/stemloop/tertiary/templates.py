"""Finding solved chains that resemble an RNA, or a domain of it.

Every chain is aligned to the RNA by sequence and pairing. The best, and those that share a family with the RNA, are
aligned again with care, and each gets the TM-score that such a match is expected to have. The RNA then takes the
matches that add most to what it has.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from stemloop.families.models import FamilyModels, Move
from stemloop.families.search import Hit, search
from stemloop.formats.alphabet import CAN_PAIR, Bases
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.predictors.homology.alignment import UNALIGNED, Columns, align, states_of
from stemloop.structure.decoders import gha
from stemloop.structure.probabilities import PairProbabilities
from stemloop.tertiary.alignment import column_scores, local_alignment, partner_scores
from stemloop.tertiary.library import Template
from stemloop.tertiary.matches import Match, sharing
from stemloop.tertiary.pairing import Pairing

_SHORTEST = 16  # residues of a match; motifs see to what is shorter
_LEAST_PAIRS = 3  # of the template, within the match
_SHORTLIST = 40
_FAMILY_EVALUE = 1e-2
_FAMILY_SCORE = 1.5  # in aligning, for two bases in the same column of their family
_FAMILY_FLANK = 30  # bases beyond a hit that are aligned to its family too
# The log-odds of a match's TM-score, from `_features`. Fitted by benchmarks/model3d_calibration.py.
QUALITY_WEIGHTS = np.array([-3.24, -0.59, 1.01, 0.93, 0.61, 0.68, 0.34, -0.68, 0.11])
# A template is a match of this quality and size. Half of those at this limit have the right fold.
_TEMPLATE_QUALITY, _TEMPLATE_SIZE = 0.4, 30
# Chosen on validation chains. A weaker match seldom has the fold, but often the shape of a few stems and their joints.
_LEAST_QUALITY = 0.25
_TRUST_BY_QUALITY = (0.25, 0.35, 0.5, 0.7, 0.8), (0.06, 0.2, 0.5, 0.85, 0.97)
_MOST_MATCHES = 6  # for every 300 bases
_LEAST_GAIN = 0.03  # of a further match: the share of its own distributions that it would decide
# One solved chain may be bent by its partner or its crystal, so templates that are about as good share their trust.
_PEERS, _PEER_OVERLAP, _PEER_MARGIN, _QUALITY_SCALE = 8, 0.85, 0.25, 0.15
_PAIR_PHI = -0.7


class Candidate(NamedTuple):
    match: Match
    features: NDArray[np.float64]
    quality: float  # the expected TM-score of the template's residues, against those of the RNA that they stand for
    is_template: bool  # if not, it is a weak match


def _states(pairing: Pairing) -> NDArray[np.float64]:
    """[3, base]: the chances of being unpaired, of opening a pair and of closing one."""
    pairs = pairing.probabilities
    return np.array([pairs.unpaired, *pairs.opening_and_closing()])


def _in_family(bases: Bases, states: NDArray, hit: Hit, model: FamilyModels) -> NDArray[np.int64]:
    """[column of the family's model]: its base, or UNALIGNED."""
    gaps = np.ascontiguousarray(model.costs[[Move.OPEN_DELETION, Move.OPEN_INSERTION]])
    columns = Columns(
        model.for_kernels.emission, (16 * states_of(model.partner.astype(np.int32))).astype(np.uint8), gaps
    )
    part = slice(max(hit.start - _FAMILY_FLANK, 0), hit.stop + _FAMILY_FLANK)
    _, base_of = align(bases[part], np.ascontiguousarray(states[:, part]), columns, 0, len(model.partner))
    return np.where(base_of == UNALIGNED, UNALIGNED, base_of + part.start)


def _family_links(
    pairing: Pairing, templates: Sequence[Template], families: FamilyModels
) -> Iterator[tuple[int, NDArray[np.int64]]]:
    """For a template that shares a family with the RNA: its number, and [2, column], the two's bases in that family."""
    states, hits = pairing.probabilities.opening_and_closing(), search(pairing.bases, families, _FAMILY_EVALUE)
    for family in dict.fromkeys(hit.family for hit in hits):
        first = families.families.index(family)
        model = families.select([number == first for number in range(len(families.families))])
        of_family = families.select([own == family for own in families.families])
        ours = [_in_family(pairing.bases, states, hit, model) for hit in hits if hit.family == family]
        for number, template in enumerate(templates):
            if found := search(template.bases, of_family, _FAMILY_EVALUE / len(templates)):
                best = max(found, key=lambda hit: hit.score)
                theirs = _in_family(template.bases, states_of(template.structure), best, model)
                for columns in (np.array([own, theirs]) for own in ours):
                    yield number, columns[:, (columns != UNALIGNED).all(axis=0)]


def _template_pairs(bases: Bases, match: Match) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """[2, pair]: the template's pairs within the match, as places in the RNA; and [pair], whether each can form."""
    place_of = np.full(len(match.template.bases) + 1, UNALIGNED)
    place_of[match.residues] = match.places
    partners = place_of[match.template.structure[match.residues]]
    pairs = np.array([match.places, partners])[:, partners > match.places]
    return pairs, CAN_PAIR[bases[pairs[0]], bases[pairs[1]]]


def _features(pairing: Pairing, affinity: NDArray, match: Match, score: float, of_family: float) -> NDArray[np.float64]:
    """`of_family` is the share of the match that follows the alignment of a family."""
    size, same = len(match.places), pairing.bases[match.places] == match.bases
    pairs, can_form = _template_pairs(pairing.bases, match)
    in_loops = match.template.structure[match.residues] == UNPAIRED
    gaps = np.sum((np.diff(match.places) > 1) | (np.diff(match.residues) > 1))
    return np.array(
        [
            1,
            np.log(size / 60),
            np.log(max(score, 5) / 50),
            same.mean(),
            (same[in_loops].sum() + 1) / (in_loops.sum() + 3),
            can_form.mean(),
            affinity[*pairs].mean(),
            10 * gaps / size,
            of_family,
        ]
    )


def candidates(pairing: Pairing, templates: Sequence[Template], families: FamilyModels) -> Iterator[Candidate]:
    """A chain matches more than once if the RNA has several domains like it."""
    bases, states = pairing.bases, _states(pairing)
    templates = [own for own in templates if np.sum(own.structure != UNPAIRED) >= 2 * _LEAST_PAIRS]
    chances = pairing.probabilities.dense()
    affinity = np.sqrt(chances + chances.T)
    links: dict[int, list[NDArray]] = {}
    for number, columns in _family_links(pairing, templates, families):
        links.setdefault(number, []).append(columns)
    first = np.array([local_alignment(column_scores(bases, states, own.bases, own.structure))[0] for own in templates])
    shortlist = np.argsort(-first, kind="stable")[: _SHORTLIST + len(bases) // 10]
    users = [number for number, own in enumerate(templates) if own.is_users]
    for number in sorted({*shortlist.tolist(), *links, *users}):
        template = templates[number]
        plain = column_scores(bases, states, template.bases, template.structure)
        in_family = np.zeros_like(plain)
        for columns in links.get(number, ()):
            in_family[*columns] = 1
        scores = plain + _FAMILY_SCORE * in_family
        for _ in range(_MOST_MATCHES):
            score, place_of = local_alignment(scores)
            for _ in range(2):
                score, place_of = local_alignment(
                    scores + partner_scores(bases, affinity, template.structure, place_of)
                )
            residues = np.flatnonzero(place_of != UNALIGNED)
            match = Match(template, residues, place_of[residues], 0)
            if len(residues) < _SHORTEST or len(_template_pairs(bases, match)[1]) < _LEAST_PAIRS:
                break
            features = _features(pairing, affinity, match, score, in_family[match.places, residues].mean())
            quality = float(expit(QUALITY_WEIGHTS @ features))
            trust = float(np.interp(quality, *_TRUST_BY_QUALITY))
            is_template = quality >= _TEMPLATE_QUALITY and len(residues) >= min(_TEMPLATE_SIZE, 0.7 * len(bases))
            yield Candidate(match._replace(trust=trust), features, quality, is_template)
            if quality < _TEMPLATE_QUALITY:
                break
            scores[match.places] = -np.inf


def _is_peer(other: Candidate, best: Candidate) -> bool:
    """Whether it is a template nearly as good, for nearly the same bases. The user's have no peers in the library."""
    overlap = np.isin(best.match.places, other.match.places).mean()
    is_alike = other.is_template and other.match.template.is_users == best.match.template.is_users
    return is_alike and overlap >= _PEER_OVERLAP and other.quality >= best.quality - _PEER_MARGIN


def choose_matches(found: Sequence[Candidate], length: int) -> list[Candidate]:
    """The user's templates, the library's, then weak matches: each time that which adds most where doubt is left."""
    left = [own for own in found if own.quality >= _LEAST_QUALITY]
    doubt, chosen = np.ones((length, length)), list[Candidate]()

    def open_share(own: Candidate) -> float:
        return doubt[np.ix_(own.match.places, own.match.places)].mean()

    def merit(own: Candidate) -> tuple[bool, bool, float]:
        gain = open_share(own) * len(own.match.places) * own.quality**2
        return own.is_template and own.match.template.is_users, own.is_template, gain

    for _ in range(_MOST_MATCHES * (1 + length // 300)):
        if not (left := [own for own in left if open_share(own) * own.match.trust >= _LEAST_GAIN]):
            break
        left.sort(key=merit, reverse=True)
        best = left[0]
        peers = [best, *(own for own in left[1:] if _is_peer(own, best))][:_PEERS]
        left = [own for own in left if not any(own is peer for peer in peers)]
        weights = np.exp([own.quality / _QUALITY_SCALE for own in peers])
        shared = sharing([own.match for own in peers], weights, best.match.trust)
        chosen += [own._replace(match=match) for own, match in zip(peers, shared, strict=True)]
        doubt[np.ix_(best.match.places, best.match.places)] *= 1 - best.match.trust
    return chosen


def with_template_pairs(pairing: Pairing, matches: Sequence[Match]) -> Pairing:
    """Where a template covers the RNA, its pairs that can form take its share of the probability."""
    pairs = pairing.probabilities
    for match in reversed(matches):
        (i, j), can_form = _template_pairs(pairing.bases, match)
        i, j = i[can_form].astype(np.int32), j[can_form].astype(np.int32)
        is_covered = np.isin(pairs.i, match.places) & np.isin(pairs.j, match.places)
        is_rival = np.isin(pairs.i, [i, j]) | np.isin(pairs.j, [i, j])
        kept = PairProbabilities(pairs.length, pairs.i, pairs.j, pairs.p * (1 - match.trust * (is_covered | is_rival)))
        solved = PairProbabilities(pairs.length, i, j, np.full(len(i), match.trust))
        pairs = PairProbabilities.summed(pairs.length, [kept, solved])
    return Pairing(pairing.bases, gha(pairs, _PAIR_PHI), pairs) if matches else pairing
