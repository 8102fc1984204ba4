"""From a family's aligned members to its model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stemloop.families.models import UNITS_PER_BIT, FamilyModels, Move
from stemloop.formats.alphabet import UNKNOWN, encode
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.formats.records import Record
from stemloop.formats.stockholm import Family

Floats = NDArray[np.float64]

_GAP = UNKNOWN + 1
# What replaces a base (rows) in a distant relative: itself, a transition, or a transversion.
_REPLACEMENTS = np.select([np.eye(4) > 0, np.roll(np.eye(4), 2, axis=0) > 0], [0.34, 0.28], 0.19)
# The pairs of a helix that the alignment says nothing of, [first base, second base].
_ANY_PAIR = np.array([[1, 1, 1, 17], [1, 0.5, 24, 1], [1, 24, 1, 6], [17, 1, 6, 1.5]])
_ANY_PAIR /= _ANY_PAIR.sum()
_PAIR_SHARE = 0.7  # of a paired column's prior; the rest lets its two bases change apart
# Members count for so little that a model has about this much information, as in HMMER's entropy weighting.
# A sharper model would find only close relatives. A short one needs more in each column to stand out at all.
_BITS_PER_COLUMN = 0.7
_FEWEST_BITS = 56
_MOST_BITS_PER_COLUMN = 1.7
_MOST_WEIGHT_PER_MEMBER = 4.0
_WEIGHT_STEPS = np.geomspace(0.3, 64, 24)
# The pseudocounts of the moves, and the most members that the counts of moves stand for.
_FROM_MATCH = np.array([4.0, 0.05, 0.05])  # to a match, an insertion, a deletion
_FROM_GAP = np.array([0.9, 0.6])  # extend, close
_MOST_WEIGHT_OF_MOVES = 30


@dataclass(frozen=True)
class AlignedMembers:
    records: Sequence[Record]  # each with its structure
    base_of: NDArray[np.int32]  # [member, column]: the place of its base there, or -1

    @classmethod
    def as_given(cls, rows: Sequence[Record]) -> "AlignedMembers":
        """The rows of one alignment."""
        holds = np.array([np.ones(len(row.sequence), np.bool_) if row.columns is None else row.columns for row in rows])
        return cls(rows, np.where(holds, holds.cumsum(axis=1) - 1, -1).astype(np.int32))

    def letters(self) -> NDArray[np.uint8]:
        """[member, column]"""
        return np.array(
            [np.append(encode(rna.sequence), _GAP)[own] for rna, own in zip(self.records, self.base_of, strict=True)]
        )


def _member_weights(letters: NDArray[np.uint8]) -> Floats:
    """Henikoff's weights, summing to 1: a member counts less the more others share its bases."""
    seen = letters[:, :, None] == np.arange(4)
    counts = seen.sum(axis=0)
    shares = seen / np.maximum(counts * (counts > 0).sum(axis=1, keepdims=True), 1)
    weights = shares.sum(axis=(1, 2)) / np.maximum(seen.sum(axis=(1, 2)), 1) + 1e-9
    return weights / weights.sum()


def paired_columns(structure: PairTable, base_of: NDArray[np.int32]) -> list[tuple[int, int]]:
    """A member's pairs whose bases both lie in columns, as those columns. `base_of` is its row of `AlignedMembers`."""
    aligned = np.flatnonzero(base_of >= 0)
    column_of = np.full(len(structure) + 1, UNPAIRED)
    column_of[base_of[aligned]] = aligned
    facing = column_of[structure[base_of[aligned]]]
    return [(i, j) for i, j in zip(aligned.tolist(), facing.tolist(), strict=True) if i < j]


def _consensus_partners(members: AlignedMembers, weights: Floats) -> NDArray[np.int16]:
    """[column]: the pairs that a third or more of the members have."""
    votes = Counter[tuple[int, int]]()
    for record, base_of, weight in zip(members.records, members.base_of, weights, strict=True):
        if record.structure is not None:
            for pair in paired_columns(record.structure, base_of):
                votes[pair] += weight
    partner = np.full(members.base_of.shape[1], UNPAIRED, np.int16)
    for (i, j), share in votes.most_common():
        if share >= 1 / 3 and partner[i] == partner[j] == UNPAIRED:
            partner[[i, j]] = j, i
    return partner


def _information(probabilities: Floats) -> Floats:
    """In bits, of distributions along the last axis, summed over the axis before it."""
    return (probabilities * np.log2(probabilities.shape[-1] * probabilities)).sum(axis=(-2, -1))


def _emissions(letters: NDArray[np.uint8], weights: Floats, partner: NDArray[np.int16]) -> tuple[Floats, Floats]:
    """The probabilities [column, base], and [pair, first base, second base]."""
    seen = (letters[:, :, None] == np.arange(4)).astype(np.float64)
    first = np.flatnonzero(partner > np.arange(len(partner)))
    second = partner[first]
    singles = np.einsum("m,mca->ca", weights, seen) + 1e-9
    doubles = np.einsum("m,mpa,mpb->pab", weights, seen[:, first], seen[:, second], optimize=True) + 1e-9
    single_prior = singles / singles.sum(axis=1, keepdims=True) @ _REPLACEMENTS
    apart = single_prior[first, :, None] * single_prior[second, None, :]
    together = apart * _ANY_PAIR
    double_prior = _PAIR_SHARE * together / together.sum(axis=(1, 2), keepdims=True) + (1 - _PAIR_SHARE) * apart

    # Each candidate for the members' total weight, against a prior of weight 1, along a first axis.
    totals = np.minimum(_WEIGHT_STEPS, _MOST_WEIGHT_PER_MEMBER * len(letters))[:, None, None]
    of_bases = totals * singles + single_prior
    of_bases /= of_bases.sum(axis=2, keepdims=True)
    of_pairs = totals * doubles.reshape(-1, 16) + double_prior.reshape(-1, 16)
    of_pairs /= of_pairs.sum(axis=2, keepdims=True)
    bits = _information(of_bases[:, partner == UNPAIRED]) + _information(of_pairs)
    wanted = max(_BITS_PER_COLUMN * len(partner), min(_FEWEST_BITS, _MOST_BITS_PER_COLUMN * len(partner)))
    chosen = np.abs(bits - wanted).argmin()
    by_base, by_pair = of_bases[chosen], of_pairs[chosen].reshape(-1, 4, 4)
    by_base[first] = by_pair.sum(axis=2)
    by_base[second] = by_pair.sum(axis=1)
    return by_base, by_pair


def _move_costs(base_of: NDArray[np.int32], weights: Floats) -> Floats:
    """[Move, column], in bits. Gaps at a member's ends are missing data, and no deletions."""
    has_base = base_of >= 0
    is_within = (has_base.cumsum(axis=1) > 0) & (has_base[:, ::-1].cumsum(axis=1)[:, ::-1] > 0)
    is_deleted = is_within & ~has_base
    # The bases between a column and the next that holds one count as inserted just before that one.
    inserted = np.where(has_base[:, 1:], base_of[:, 1:] - np.maximum.accumulate(base_of, axis=1)[:, :-1] - 1, 0)
    inserted *= is_within[:, :-1]
    weights = weights * min(len(weights), _MOST_WEIGHT_OF_MOVES)

    def chances(prior: Floats, *events: NDArray) -> Floats:
        counts = np.array([np.append(weights @ event, 0) for event in events]) + prior[:, None]
        return -np.log2(counts / counts.sum(axis=0))

    to_base, to_deletion = has_base[:, 1:], is_deleted[:, 1:]
    from_match = chances(
        _FROM_MATCH, has_base[:, :-1] & to_base & (inserted == 0), inserted > 0, has_base[:, :-1] & to_deletion
    )
    from_insertion = chances(_FROM_GAP, np.maximum(inserted - 1, 0), inserted > 0)
    from_deletion = chances(_FROM_GAP, is_deleted[:, :-1] & to_deletion, is_deleted[:, :-1] & to_base)
    costs = {
        Move.MATCH: from_match[0],
        Move.OPEN_INSERTION: from_match[1] + from_insertion[1],
        Move.EXTEND_INSERTION: np.maximum(from_insertion[0], 1 / UNITS_PER_BIT),
        Move.OPEN_DELETION: from_match[2],
        Move.EXTEND_DELETION: from_deletion[0],
        Move.CLOSE_DELETION: from_deletion[1],
    }
    return np.array([costs[move] for move in Move])


def _in_units(bits: Floats, kind: type) -> NDArray:
    limits = np.iinfo(kind)
    return np.clip(np.round(UNITS_PER_BIT * bits), limits.min, limits.max).astype(kind)


def estimate_model(members: AlignedMembers, family: Family, *, is_from_alignment: bool) -> FamilyModels:
    """The model's columns are those in which half or more of the members have a base."""
    letters = members.letters()
    weights = _member_weights(letters)
    occupancy = weights @ (members.base_of >= 0)
    is_column = occupancy >= min(0.5, occupancy.max()) - 1e-9
    members = AlignedMembers(members.records, members.base_of[:, is_column])
    partner = _consensus_partners(members, weights)
    by_base, by_pair = _emissions(letters[:, is_column], weights, partner)
    dependence = by_pair / (by_pair.sum(axis=2, keepdims=True) * by_pair.sum(axis=1, keepdims=True))
    return FamilyModels(
        emission=_in_units(np.log2(4 * by_base.T), np.int8),
        costs=_in_units(_move_costs(members.base_of, weights), np.uint8),
        partner=partner,
        pair_scores=_in_units(np.log2(dependence).reshape(-1, 16).T, np.int8),
        lengths=np.array([len(partner)], np.int32),
        longest=np.array([max(len(record.sequence) for record in members.records)], np.int32),
        is_from_alignment=np.array([is_from_alignment]),
        families=[family],
    )
