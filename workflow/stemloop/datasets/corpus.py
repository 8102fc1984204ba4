"""RNAs packed end to end on disk, so that training draws from any number of them in constant memory."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, Bases, encode
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.formats.records import Record

_ARRAYS = {"bases": np.uint8, "reaches": np.int16, "ends": np.int64, "families": np.int32}
NO_FAMILY = -1


def _partner_offsets(bases: Bases, structure: PairTable | None) -> NDArray:
    """How far away each base's canonical partner is, or 0."""
    if structure is None:
        return np.zeros(len(bases))
    reaches = structure - np.arange(len(bases))
    return reaches * ((structure != UNPAIRED) & CAN_PAIR[bases, bases[structure]] & (np.abs(reaches) < 2**15))


@contextmanager
def corpus_writer(folder: Path) -> Iterator[Callable[[Record], None]]:
    folder.mkdir(parents=True)
    with ExitStack() as stack:
        files = {name: stack.enter_context((folder / name).open("wb")) for name in _ARRAYS}
        numbers = {"": NO_FAMILY}

        def add(record: Record) -> None:
            bases = encode(record.sequence)
            family = numbers.setdefault(record.family, len(numbers) - 1)
            parts = (bases, _partner_offsets(bases, record.structure), files["bases"].tell() + len(bases), family)
            for (name, kind), part in zip(_ARRAYS.items(), parts, strict=True):
                files[name].write(np.asarray(part, kind).tobytes())

        yield add


class Corpus:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._bases, self._partner_offsets, self._ends, self.families = (
            np.asarray(np.memmap(folder / name, kind, "r")) for name, kind in _ARRAYS.items()
        )

    def __reduce__(self) -> tuple[Callable, tuple[Path]]:
        """A worker opens the files once, and is sent no copy of them."""
        return _opened, (self._folder,)

    @cached_property
    def _by_family(self) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        named = np.flatnonzero(self.families != NO_FAMILY)
        order = named[np.argsort(self.families[named], kind="stable")]
        return order, self.families[order]

    def relatives(self, number: int) -> NDArray[np.int64]:
        """The members of that RNA's family, itself among them. Without a family it has none."""
        order, families = self._by_family
        return order[slice(*families.searchsorted(self.families[number] + np.arange(2, dtype=np.int32)))]

    def __len__(self) -> int:
        return len(self._ends)

    def draw(self, number: int, max_length: int, rng: np.random.Generator) -> tuple[Bases, PairTable]:
        """That RNA with its canonical pairs, or a random stretch of it if it is too long."""
        start, stop = self._ends[number - 1] if number else 0, self._ends[number]
        start += rng.integers(max(stop - start - max_length, 0) + 1)
        stretch = slice(start, min(stop, start + max_length))
        reaches = np.array(self._partner_offsets[stretch])
        partners = np.arange(len(reaches), dtype=np.int32) + reaches
        partners[(reaches == 0) | (partners < 0) | (partners >= len(reaches))] = UNPAIRED
        return np.array(self._bases[stretch]), partners


@cache
def _opened(folder: Path) -> Corpus:
    return Corpus(folder)
