"""A library of profiles. Each is estimated from three or more related RNAs, and holds none of their sequences."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from stemloop.formats.alphabet import Bases, encode
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.formats.records import Record
from stemloop.predictors.homology.alignment import (
    GAP_OPENING,
    SUBSTITUTION,
    UNALIGNED,
    Columns,
    align,
    columns_of,
    realign,
    states_of,
)
from stemloop.predictors.homology.relatives import Relatives

FEWEST_MEMBERS = 3  # different sequences, so that no profile gives one RNA away
_MOST_MEMBERS = 12
_CLOSE = 0.68  # a relative of lower identity joins only to make up the fewest members
_COVERED = 0.78  # a relative of this identity needs no profile of its own
_LENGTH_RATIO = 1.5  # profiles longer or shorter than the RNA by more than this factor are not searched


@dataclass(frozen=True)
class ProfileLibrary:
    """Profiles end to end. Profile k has columns [starts[k], starts[k + 1])."""

    emission: NDArray[np.int8]
    state: NDArray[np.uint8]
    gap: NDArray[np.uint8]
    partner: NDArray[np.int16]  # within its profile: the column that most members pair a column with
    share: NDArray[np.uint8]  # the 16ths of members that do
    lengths: NDArray[np.int32]
    is_complete: NDArray[np.bool_]  # its members' style
    families: list[str]

    @classmethod
    def join(cls, parts: Iterable["ProfileLibrary"]) -> "ProfileLibrary":
        libraries = [EMPTY, *parts]
        arrays = {
            name: np.concatenate([library.arrays()[name] for library in libraries], axis=-1) for name in EMPTY.arrays()
        }
        return cls(**arrays, families=[family for library in libraries for family in library.families])

    def arrays(self) -> Mapping[str, NDArray]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name != "families"}

    @cached_property
    def columns(self) -> Columns:
        return Columns(
            np.ascontiguousarray(self.emission), np.ascontiguousarray(self.state), np.ascontiguousarray(self.gap)
        )

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        return np.concatenate([[0], np.cumsum(self.lengths)]).astype(np.int64)

    @cached_property
    def _by_length(self) -> tuple[NDArray[np.int64], NDArray[np.int32], list[bytes]]:
        order = np.argsort(self.lengths, kind="stable")
        text = self.emission.argmax(axis=0).astype(np.uint8).tobytes()
        return order, self.lengths[order], [text[self.starts[k] : self.starts[k + 1]] for k in order]

    @cached_property
    def _numbered_families(self) -> tuple[dict[str, int], NDArray[np.int64]]:
        numbers = {family: number for number, family in enumerate(dict.fromkeys(self.families))}
        return numbers, np.array([numbers[family] for family in self.families], np.int64)

    def shortlist(self, bases: Bases, count: int, hidden: Collection[str] = ()) -> NDArray[np.int64]:
        """The profiles whose consensus is most like the RNA, shortest first, without the `hidden` families."""
        order, lengths, consensus = self._by_length
        low, high = np.searchsorted(lengths, [len(bases) / _LENGTH_RATIO, len(bases) * _LENGTH_RATIO + 1])
        profiles, consensus = order[low:high], consensus[low:high]
        (identity,) = cdist([bases.tobytes()], consensus, scorer=Indel.normalized_similarity, dtype=np.float32)
        if hidden:
            numbers, families = self._numbered_families
            is_shown = ~np.isin(families[profiles], [numbers.get(family, -1) for family in hidden])
            profiles, identity = profiles[is_shown], identity[is_shown]
        if len(profiles) <= count:
            return profiles
        return profiles[identity >= np.partition(identity, -count)[-count]][:count]


EMPTY = ProfileLibrary(
    emission=np.zeros((4, 0), np.int8),
    state=np.zeros((2, 0), np.uint8),
    gap=np.zeros((2, 0), np.uint8),
    partner=np.zeros(0, np.int16),
    share=np.zeros(0, np.uint8),
    lengths=np.zeros(0, np.int32),
    is_complete=np.zeros(0, np.bool_),
    families=[],
)


def estimate_profile(members: Sequence[Record], family: str) -> ProfileLibrary:
    """The first member gives the columns, and the others are aligned to it."""
    centre = members[0]
    assert centre.structure is not None
    length = len(centre.sequence)
    columns = columns_of(encode(centre.sequence), centre.structure)
    bases = np.zeros((5, length))
    states = np.zeros((2, length))
    gaps = np.zeros((2, length))
    votes = Counter[tuple[int, int]]()
    centre_partner = centre.structure.astype(np.int16)
    certain = np.full(length, 16, np.uint8)
    for member in members:
        assert member.structure is not None
        own = encode(member.sequence)
        own_states = states_of(member.structure)
        affinity = (member.structure[:, None] == np.arange(len(own))).astype(np.float32)
        base_of = align(own, own_states, columns, 0, length)[1]
        base_of = realign(own, own_states, affinity, columns, 0, centre_partner, certain, base_of)[1]
        aligned = np.flatnonzero(base_of != UNALIGNED)
        bases[own[base_of[aligned]], aligned] += 1
        states[:, aligned] += own_states[:, base_of[aligned]]
        gaps[0, aligned[:-1][np.diff(aligned) > 1] + 1] += 1
        gaps[1, aligned[:-1][np.diff(base_of[aligned]) > 1]] += 1
        column_of = np.full(len(own) + 1, UNPAIRED)
        column_of[base_of[aligned]] = aligned
        votes.update(
            (i, j)
            for i, j in zip(aligned.tolist(), column_of[member.structure[base_of[aligned]]].tolist(), strict=True)
            if i < j
        )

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
    emission[:, bases.sum(axis=0) < 2] = 0  # a column of one member would be that member's sequence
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


def build_library(
    records: Sequence[Record], relatives: Sequence[Relatives], allowed: NDArray[np.bool_]
) -> ProfileLibrary:
    """Profiles from the allowed RNAs, the best connected first, until each that has two relatives is covered."""
    is_core = np.array([record.style == "core" for record in records], np.bool_)
    usable = [allowed[kin.others] & (is_core[kin.others] == is_core[number]) for number, kin in enumerate(relatives)]
    closeness = [kin.similarity[kept][:_MOST_MEMBERS].sum() for kin, kept in zip(relatives, usable, strict=True)]
    is_covered = ~allowed
    profiles = []
    for centre in np.argsort(-np.array(closeness), kind="stable"):
        others, similarity = (values[usable[centre]] for values in vars(relatives[centre]).values())
        if is_covered[centre]:
            continue
        # Copies of one sequence count once, so that no profile is a single RNA.
        members = {records[centre].sequence: records[centre]}
        for other, value in zip(others, similarity, strict=True):
            if len(members) < (_MOST_MEMBERS if value >= _CLOSE else FEWEST_MEMBERS):
                members.setdefault(records[other].sequence, records[other])
        if len(members) >= FEWEST_MEMBERS:
            profiles.append(estimate_profile([*members.values()], records[centre].family))
            is_covered[others[similarity >= _COVERED]] = True
    return ProfileLibrary.join(profiles)
