"""The RNAs of a task as its models see them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from stemloop.datasets.words import Joined
from stemloop.formats.alphabet import UNKNOWN, Bases, encode
from stemloop.predictors.base import Query
from stemloop.predictors.loop.model import LoopModel
from stemloop.predictors.windows import predict_in_windows
from stemloop.runtime.parallel import batches, ordered_map

SITE_REACH = 20  # bases on each side of a site that the cheap models see
_FOLDING_WINDOW = 300  # bases; longer RNAs are folded in windows
_FOLDED_AT_ONCE = 30_000  # bases for each task of a worker


def _pairing(model: LoopModel, sequences: Sequence[str]) -> list[NDArray[np.float64]]:
    folded = (predict_in_windows(model, Query(text), _FOLDING_WINDOW, 0, 0, lambda _: None).pairs for text in sequences)
    return [own.opening_and_closing() for own in folded]


@dataclass(frozen=True)
class Reading:
    """How a task reads any RNA."""

    by_site: bool
    loop_model: LoopModel | None  # if its models see structure
    codon_pairs: NDArray[np.float64]


@dataclass(frozen=True)
class Rnas:
    bases: list[Bases]
    pairing: list[NDArray[np.float64]]  # [0 or 1, base]: the chance that it opens, and closes, a pair; else zeros
    by_site: bool
    codon_pairs: NDArray[np.float64]
    sample: NDArray[np.int64] | None = None  # the items to use; unset, all

    @classmethod
    def of(cls, sequences: Sequence[str], reading: Reading, threads: int) -> "Rnas":
        if (model := reading.loop_model) is None:
            pairing = [np.broadcast_to(0.0, (2, len(text))) for text in sequences]
        else:
            parts = ordered_map(partial(_pairing, model), list(batches(sequences, len, _FOLDED_AT_ONCE)), threads)
            pairing = [states for part in parts for states in part]
        return cls([*map(encode, sequences)], pairing, reading.by_site, reading.codon_pairs)

    def __add__(self, other: "Rnas") -> "Rnas":
        return replace(self, bases=self.bases + other.bases, pairing=self.pairing + other.pairing)

    def __len__(self) -> int:
        return len(self.letters.starts)

    def _items(self, rnas: list[NDArray[np.uint8]], padding: int) -> Joined:
        """Each item's stretch: the whole RNA, or the window around a site."""
        if self.by_site:
            letters, starts, stops = Joined.of([np.pad(rna, SITE_REACH, constant_values=padding) for rna in rnas])
            starts = np.concatenate([*map(np.arange, starts, stops - 2 * SITE_REACH)])
            items = Joined(letters, starts, starts + 2 * SITE_REACH + 1)
        else:
            items = Joined.of(rnas)
        kept = slice(None) if self.sample is None else self.sample
        return Joined(items.letters, items.starts[kept], items.stops[kept])

    @cached_property
    def letters(self) -> Joined:
        return self._items(self.bases, UNKNOWN)

    @cached_property
    def states(self) -> Joined:
        """Each base's likeliest state: 0 if unpaired, 1 if it opens a pair, and 2 if it closes one."""
        likeliest = [np.argmax([1 - own.sum(axis=0), *own], axis=0).astype(np.uint8) for own in self.pairing]
        return self._items(likeliest, 3)

    @property
    def lengths(self) -> NDArray[np.int64]:
        return self.letters.stops - self.letters.starts
