"""A library of profiles. Each describes a few closely related RNAs; `estimation` makes them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from stemloop.formats.alphabet import Bases
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.predictors.homology.alignment import (
    Columns,
)

_LENGTH_RATIO = 1.5  # profiles longer or shorter than the RNA by more than this factor are not searched
_SAMPLED = 500  # profiles of other families
LONGEST_SCREENED = (
    800  # columns; the screen's scores must fit 16 bits, so a longer profile is reached through its family
)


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

    def take(self, profiles: Sequence[int], spans: Sequence[tuple[int, int]] | None = None) -> "ProfileLibrary":
        """Some of the profiles, each whole or cut to a span of its columns."""
        numbers = np.array(profiles, np.int64)
        first, stop = (
            (0 * numbers, self.lengths[numbers]) if spans is None else np.array(spans, np.int64).reshape(-1, 2).T
        )
        lengths = (stop - first).astype(np.int32)
        columns = np.repeat(self.starts[numbers] + stop - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
        partner = self.partner[columns] - np.repeat(first, lengths)
        is_paired = (partner >= 0) & (partner < np.repeat(lengths, lengths))
        return ProfileLibrary(
            self.emission[:, columns],
            self.state[:, columns],
            self.gap[:, columns],
            np.where(is_paired, partner, UNPAIRED).astype(np.int16),
            self.share[columns] * is_paired,
            lengths,
            self.is_complete[numbers],
            [self.families[number] for number in numbers],
        )

    @cached_property
    def of_family(self) -> Mapping[str, NDArray[np.int64]]:
        numbers = defaultdict(list)
        for number, family in enumerate(self.families):
            numbers[family].append(number)
        return {family: np.array(own) for family, own in numbers.items()}

    @cached_property
    def consensus(self) -> NDArray[np.object_]:
        """[profile]: its likeliest bases, as bytes that are coded like `Bases`."""
        a, c, g, u = self.emission  # several times as fast as argmax
        text = np.where(np.maximum(g, u) > np.maximum(a, c), np.uint8(2) + (u > g), c > a).tobytes()
        return np.array([text[start:stop] for start, stop in pairwise(self.starts.tolist())], object)

    @cached_property
    def columns(self) -> Columns:
        return Columns(
            np.ascontiguousarray(self.emission), np.ascontiguousarray(self.state), np.ascontiguousarray(self.gap)
        )

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        return np.concatenate([[0], np.cumsum(self.lengths)]).astype(np.int64)

    @cached_property
    def _by_length(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        order = np.argsort(self.lengths, kind="stable")
        return order, self.lengths[order]

    def _is_of(self, families: Collection[str]) -> NDArray[np.bool_]:
        is_member = np.zeros(len(self.lengths), np.bool_)
        for family in families:
            is_member[self.of_family.get(family, [])] = True
        return is_member

    def shortlist(
        self, bases: Bases, count: int, hidden: Collection[str] = (), known: Collection[str] = ()
    ) -> NDArray[np.int64]:
        """The profiles whose consensus is most like the RNA, shortest first, without the `hidden` families.

        If the RNA's families are `known`, a sample of the other profiles is enough to show how far theirs stand out.
        """
        order, lengths = self._by_length
        longest = min(len(bases) * _LENGTH_RATIO, LONGEST_SCREENED)
        profiles = order[slice(*np.searchsorted(lengths, [len(bases) / _LENGTH_RATIO, longest + 1]))]
        if hidden:
            profiles = profiles[~self._is_of(hidden)[profiles]]
        if known:
            is_sampled = np.arange(len(profiles)) % (len(profiles) // _SAMPLED + 1) == 0
            profiles = profiles[is_sampled | self._is_of({"", *known})[profiles]]
        (identity,) = cdist(
            [bases.tobytes()], self.consensus[profiles], scorer=Indel.normalized_similarity, dtype=np.float32
        )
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
