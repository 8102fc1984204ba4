"""Estimating profiles from groups of closely related RNAs."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from stemloop.families.estimation import AlignedMembers, paired_columns
from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.formats.records import Record
from stemloop.predictors.homology.alignment import (
    GAP_OPENING,
    SUBSTITUTION,
    UNALIGNED,
    align,
    columns_of,
    realign,
    states_of,
)
from stemloop.predictors.homology.library import ProfileLibrary
from stemloop.predictors.homology.relatives import Relatives

FEWEST_MEMBERS = 3  # different sequences, where a family has so many
_MOST_MEMBERS = 12
_CLOSE = 0.68  # a relative of lower identity joins only to make up the fewest members
_COVERED = 0.78  # a relative of this identity needs no profile of its own


def aligned_to_first(members: Sequence[Record]) -> AlignedMembers:
    """The first member gives the columns, and the others are aligned to it by sequence and structure."""
    centre = members[0]
    assert centre.structure is not None
    length = len(centre.sequence)
    columns = columns_of(encode(centre.sequence), centre.structure)
    centre_partner = centre.structure.astype(np.int16)
    certain = np.full(length, 16, np.uint8)
    rows = []
    for member in members:
        assert member.structure is not None
        own = encode(member.sequence)
        own_states = states_of(member.structure)
        affinity = (member.structure[:, None] == np.arange(len(own))).astype(np.float32)
        base_of = align(own, own_states, columns, 0, length)[1]
        rows.append(realign(own, own_states, affinity, columns, 0, centre_partner, certain, base_of)[1])
    return AlignedMembers(members, np.array(rows))


def estimate_profile(aligned_members: AlignedMembers, family: str) -> ProfileLibrary:
    """Its columns are those in which the first member has a base."""
    members = aligned_members.records
    centre = members[0]
    rows = aligned_members.base_of[:, aligned_members.base_of[0] != UNALIGNED]
    length = rows.shape[1]
    bases = np.zeros((5, length))
    states = np.zeros((2, length))
    gaps = np.zeros((2, length))
    votes = Counter[tuple[int, int]]()
    for member, base_of in zip(members, rows, strict=True):
        assert member.structure is not None
        own = encode(member.sequence)
        own_states = states_of(member.structure)
        aligned = np.flatnonzero(base_of != UNALIGNED)
        bases[own[base_of[aligned]], aligned] += 1
        states[:, aligned] += own_states[:, base_of[aligned]]
        gaps[0, aligned[:-1][np.diff(aligned) > 1] + 1] += 1
        gaps[1, aligned[:-1][np.diff(base_of[aligned]) > 1]] += 1
        votes.update(paired_columns(member.structure, base_of))
    depth = np.maximum(bases.sum(axis=0), 1)
    partner = np.full(length, UNPAIRED, np.int16)
    share = np.zeros(length, np.uint8)
    for (i, j), count in votes.most_common():
        if partner[i] == partner[j] == UNPAIRED:
            partner[[i, j]] = j, i
            share[[i, j]] = round(16 * count / min(depth[i], depth[j]))
    # Each base seen lends weight to those that tend to replace it, which smooths the few counts.
    emission = 20 * np.log(np.maximum(np.exp(SUBSTITUTION.T / 20) @ (bases / depth), 0.4))
    emission *= 1 - 0.2 * share / 16  # paired bases change together, and more freely
    emission[:, bases.sum(axis=0) < min(2, len(members))] = 0  # one member alone says little of a column
    nearby_gaps = np.array([np.convolve(row, [0.3, 0.6, 1, 0.6, 0.3])[2:-2] for row in gaps]) / len(members)
    gap = GAP_OPENING * (0.9 - 0.5 * np.minimum(3 * nearby_gaps, 1) ** 0.5)
    return ProfileLibrary(
        emission.round().astype(np.int8),
        (16 * states / depth).round().astype(np.uint8),
        gap.round().astype(np.uint8),
        partner,
        share,
        np.array([length], np.int32),
        np.array([centre.style != "core"]),
        [family],
    )


def close_groups(
    records: Sequence[Record], relatives: Sequence[Relatives], allowed: NDArray[np.bool_], fewest: int = FEWEST_MEMBERS
) -> Iterator[list[int]]:
    """Groups of the allowed RNAs, each with its centre first, the best connected first, until all are covered."""
    is_core = np.array([record.style == "core" for record in records], np.bool_)
    usable = [allowed[kin.others] & (is_core[kin.others] == is_core[number]) for number, kin in enumerate(relatives)]
    closeness = [kin.similarity[kept][:_MOST_MEMBERS].sum() for kin, kept in zip(relatives, usable, strict=True)]
    is_covered = ~allowed
    for centre in np.argsort(-np.array(closeness, np.float32), kind="stable"):
        others, similarity = (values[usable[centre]] for values in vars(relatives[centre]).values())
        if is_covered[centre]:
            continue
        members = {records[centre].sequence: int(centre)}  # copies of one sequence count once
        for other, value in zip(others.tolist(), similarity, strict=True):
            if len(members) < (_MOST_MEMBERS if value >= _CLOSE else FEWEST_MEMBERS):
                members.setdefault(records[other].sequence, other)
        if len(members) >= fewest:
            yield [*members.values()]
            is_covered[others[similarity >= _COVERED]] = True


def build_library(
    records: Sequence[Record], relatives: Sequence[Relatives], allowed: NDArray[np.bool_]
) -> ProfileLibrary:
    """A profile for each group of the allowed RNAs, under its centre's family."""
    groups = ([records[number] for number in group] for group in close_groups(records, relatives, allowed))
    return ProfileLibrary.join(estimate_profile(aligned_to_first(group), group[0].family) for group in groups)
