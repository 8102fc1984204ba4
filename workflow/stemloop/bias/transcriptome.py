"""Transcripts end to end in a few arrays, and what each fragment of them is like."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from stemloop.bias.features import Floats, is_gc
from stemloop.formats.alphabet import DNA_LETTERS, Bases, encode
from stemloop.predictors.base import Query
from stemloop.predictors.loop.model import LoopModel
from stemloop.structure.partition import inside, log_partition

Integers = NDArray[np.int64]

CAUSES = ("gc", "structure", "end_structure", "position", "distance")
WINDOW = 50  # bases that are folded together
STEP = 10  # bases that share one energy
_FOLDED = (-3, 2)  # the windows that give it; with one alone, its noise passes for an effect of GC
_MARGIN = 20  # bases of A around each transcript: its tail, as far as a primer can see it
_KT = 0.6163  # kcal/mol, at 37 °C


def _room(lengths: Integers) -> Integers:
    return (lengths + _MARGIN + STEP - 1) // STEP * STEP


def folding_energies(bases: Bases, turner: LoopModel) -> NDArray[np.float16]:
    """The ensemble free energy of the windows around every STEP-th base, in kcal/mol. The last fills the margin."""
    last = max(len(bases) - WINDOW, 0)
    unconstrained = turner.base_weights(Query("A" * min(len(bases), WINDOW)))
    wanted = np.clip(np.arange(0, int(_room(np.array(len(bases)))), STEP)[:, None] + _FOLDED, 0, last)
    starts, which = np.unique(wanted, return_inverse=True)
    sums = [log_partition(inside(bases[start : start + WINDOW], unconstrained, turner.weights)) for start in starts]
    return (-_KT * np.array(sums)[which].mean(axis=1)).astype(np.float16)


@dataclass(frozen=True)
class Transcriptome:
    """A *site* is where a read can start: a place in `bases`, or one in their reverse complement, which follows."""

    bases: Bases
    energies: NDArray[np.float16]  # at every STEP-th place
    starts: Integers  # multiples of STEP
    lengths: Integers

    @classmethod
    def _joined(cls, rnas: Iterable[Bases], energies: Iterable[Floats], lengths: Integers) -> "Transcriptome":
        starts = np.cumsum([_MARGIN, *_room(lengths)])
        bases = np.zeros(starts[-1], np.uint8)
        for start, rna in zip(starts, rnas, strict=False):
            bases[start : start + len(rna)] = rna
        return cls(bases, np.concatenate([np.zeros(_MARGIN // STEP, np.float16), *energies]), starts[:-1], lengths)

    @classmethod
    def of(cls, sequences: Sequence[str], energies: Iterable[Floats]) -> "Transcriptome":
        return cls._joined(map(encode, sequences), energies, np.array([*map(len, sequences)], np.int64))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        for name in self.__dataclass_fields__:
            np.save(folder / name, getattr(self, name))

    @classmethod
    def load(cls, folder: Path) -> "Transcriptome":
        return cls(*(np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in cls.__dataclass_fields__))

    def subset(self, numbers: Integers) -> "Transcriptome":
        starts, lengths = self.starts[numbers], self.lengths[numbers]
        rnas = (self.bases[start:stop] for start, stop in zip(starts, starts + lengths, strict=True))
        grid = zip(starts // STEP, (starts + _room(lengths)) // STEP, strict=True)
        return self._joined(rnas, (self.energies[start:stop] for start, stop in grid), lengths)

    def sequence(self, number: int) -> str:
        own = self.bases[self.starts[number] :][: self.lengths[number]]
        return DNA_LETTERS[own].tobytes().decode()

    def mirrored(self, sites: Integers) -> Integers:
        """The site of the same base on the other strand."""
        return 2 * len(self.bases) - 1 - sites

    def sites_of(self, number: int) -> Integers:
        """[strand, p]: the sites along a transcript, and along its reverse complement."""
        places = self.starts[number] + np.arange(self.lengths[number])
        return np.array([places, self.mirrored(places[::-1])])

    def owners(self, sites: Integers) -> Integers:
        return np.searchsorted(self.starts, np.minimum(sites, self.mirrored(sites)), "right") - 1

    @cached_property
    def strands(self) -> Bases:
        """The base at each site, with A for N."""
        forward = self.bases & 3
        return np.concatenate([forward, 3 - forward[::-1]])

    @cached_property
    def _sums(self) -> tuple[NDArray[np.int32], Floats]:
        return np.cumsum(is_gc(self.bases), dtype=np.int32), np.cumsum(self.energies, dtype=np.float64)

    def causes(self, owners: Integers, starts: Integers, stops: Integers) -> Floats:
        """[cause, ...] of the fragments between these places in `bases`, in the order of CAUSES."""
        gc_sums, energy_sums = self._sums
        first, length, size = self.starts[owners], self.lengths[owners], stops - starts
        # Each window takes the energy of the nearest one that was folded.
        ends = np.array([starts, np.maximum(stops - WINDOW, starts) + 1]) + STEP // 2
        at_ends = self.energies[ends // STEP].astype(np.float64)
        before = STEP * energy_sums[ends // STEP - 1] + ends % STEP * at_ends
        return np.array(
            [
                (gc_sums[stops - 1] - gc_sums[starts - 1]) / size,
                (before[0] - before[1]) / (ends[1] - ends[0]),
                -at_ends.mean(axis=0),
                (starts - first + 0.5) / (length - size + 1),
                np.sqrt(first + length - (starts + stops) / 2),
            ]
        )
