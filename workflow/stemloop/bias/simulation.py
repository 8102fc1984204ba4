"""Reads with known bias. Every fragment that fits has a weight, so bias moves reads between transcripts too.

Causes are worked out here in full, and not as the model estimates them, so that a simulation can find its faults.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stemloop.bias.estimates import typical_gap
from stemloop.bias.features import Floats, is_gc, window_mfe
from stemloop.bias.kmers import Bytes
from stemloop.bias.priming import around_starts, both_strands
from stemloop.formats.alphabet import DNA_LETTERS, Bases, encode

BIASES = ("gc", "structure", "hexamer", "three_prime")
_ADAPTERS = ("AGATCGGAAGAGCACACGTCTGAACTCCAGTCA", "AGATCGGAAGAGCGTCGTGTAGGGAAAGAGTGT")  # Illumina's TruSeq
_WINDOW = 50  # bases that fold together
# An invented preference for A, C, G or T at each base of the primer.
_PRIMER_SCORES = np.array(
    [
        [-1.0, 0.9, 1.2, -1.1],
        [-0.8, 0.1, -0.2, 0.9],
        [0.1, 1.0, -0.9, -0.2],
        [1.1, -1.0, 0.2, -0.3],
        [0.9, -0.7, -0.3, 0.1],
        [0.2, -1.1, -0.9, 1.8],
    ]
)
_BEST_GC = 0.6  # where an irregular GC bias peaks
_TRANSCRIPTS_SAMPLED, _FRAGMENTS_SAMPLED = 1000, 400  # for the range of a cause
_READS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Protocol:
    """Each bias is the fold change from the 10th to the 90th percentile of its cause within a typical transcript."""

    gc: float = 1.0
    structure: float = 1.0
    hexamer: float = 1.0
    three_prime: float = 1.0
    form: str = "linear"
    coverage: float = 100.0  # read bases for each base of a transcript of average abundance
    duplicates: float = 0.0
    read_length: int = 100
    fragment_length: int = 200
    paired: bool = True
    strandedness: str = "reverse"
    error_rate: float = 0.001

    def weakened(self, strength: float) -> "Protocol":
        return replace(self, **{name: getattr(self, name) ** strength for name in BIASES})


class Rna:
    def __init__(self, sequence: str) -> None:
        self.bases = encode(sequence)

    @cached_property
    def stability(self) -> Floats:
        """Minus the MFE of the window that starts at each base, or of the last one."""
        mfe = window_mfe(self.bases, min(_WINDOW, len(self.bases)))
        return np.pad(-mfe, (0, len(self.bases) - len(mfe)), "edge")


def _ahead(values: Floats, distances: np.ndarray) -> Floats:
    """[distance, p]: the value so far past each, or the last."""
    return sliding_window_view(np.pad(values, (0, distances.max()), "edge").astype(np.float32), len(values))[distances]


def _means_ahead(values: Floats, sizes: np.ndarray) -> Floats:
    sums = np.concatenate([[0], np.cumsum(values - values.mean())])
    return ((_ahead(sums, sizes) - sums.astype(np.float32)) / sizes[:, None].astype(np.float32))[:, :-1] + float(
        values.mean()
    )


@dataclass(frozen=True)
class SimulatedLibrary:
    """Arrays over a transcript's fragments are [size, start]."""

    rnas: Sequence[Rna]
    protocol: Protocol

    def _sizes(self, rna: Rna) -> tuple[np.ndarray, Floats]:
        """The sizes that fit and their probabilities. A transcript too short for any is one rare fragment."""
        mean, spread = self.protocol.fragment_length, self.protocol.fragment_length / 6
        sizes = np.arange(round(mean - 3 * spread), round(mean + 3 * spread) + 1)
        chances = np.exp(-0.5 * ((sizes - mean) / spread) ** 2)
        fitting = max((sizes <= len(rna.bases)).sum(), 1)
        return np.minimum(sizes[:fitting], len(rna.bases)), (chances / chances.sum())[:fitting].astype(np.float32)

    def _priming(self, bases: Bases) -> Floats:
        """[strand, p]"""
        hexamers = around_starts(both_strands(bases), range(6)) & 3
        scores = _PRIMER_SCORES[np.arange(6), hexamers].sum(axis=-1)
        if self.protocol.form == "linear":
            return scores
        return np.tanh(scores / 3) + np.random.default_rng(0).normal(0, 0.3, 4**6)[hexamers @ 4 ** np.arange(6)]

    def _cause(self, name: str, rna: Rna, sizes: np.ndarray) -> Floats:
        is_linear, length = self.protocol.form == "linear", len(rna.bases)
        if name == "gc":
            gc = _means_ahead(is_gc(rna.bases), sizes)
            return gc if is_linear else -np.minimum(np.abs(gc - _BEST_GC), 0.25)
        if name == "structure":
            windows = np.maximum(sizes - _WINDOW + 1, 1)
            if is_linear:
                return _means_ahead(rna.stability, windows)
            return np.maximum.accumulate(_ahead(rna.stability, np.arange(windows.max())))[windows - 1]
        starts, sizes = np.arange(length, dtype=np.float32), sizes[:, None].astype(np.float32)
        return (
            np.minimum(starts / np.maximum(length - sizes, 1), 1)
            if is_linear
            else np.minimum(starts + sizes - length, 0)
        )

    def _typical(self, name: str, rna: Rna, rng: np.random.Generator) -> Floats:
        if name == "hexamer":
            return self._priming(rna.bases).ravel()
        sizes, chances = self._sizes(rna)
        sizes = rng.choice(sizes, 20, p=chances / chances.sum())
        draws = _FRAGMENTS_SAMPLED * max(100 // len(self.rnas), 1) // len(sizes)
        starts = rng.integers(len(rna.bases) - sizes[:, None] + 1, size=(len(sizes), draws))
        return np.take_along_axis(self._cause(name, rna, sizes), starts, axis=1).ravel()

    @cached_property
    def _slopes(self) -> dict[str, tuple[float, float]]:
        """For each bias that is on: the log fold for a unit of its cause, and the cause's mean."""
        shortest = min(3 * self.protocol.fragment_length, max(len(rna.bases) for rna in self.rnas))
        long, rng, slopes = [rna for rna in self.rnas if len(rna.bases) >= shortest], np.random.default_rng(0), {}
        for name in (name for name in BIASES if getattr(self.protocol, name) != 1):
            values = [self._typical(name, rna, rng) for rna in long[:: -(-len(long) // _TRANSCRIPTS_SAMPLED)]]
            slope = np.log(getattr(self.protocol, name)) / typical_gap(values)
            slopes[name] = float(slope), float(np.concatenate(values).mean())
        return slopes

    def _weights(self, rna: Rna) -> tuple[np.ndarray, Floats]:
        sizes, chances = self._sizes(rna)
        scores = np.zeros((len(sizes), len(rna.bases)), np.float32)
        for name, (slope, mean) in self._slopes.items():
            if name == "hexamer":
                near, far = slope * (self._priming(rna.bases) - mean)
                scores += near.astype(np.float32) + _ahead(far[::-1], sizes - 1)
            else:
                scores += slope * (self._cause(name, rna, sizes) - mean)
        fits = np.arange(len(rna.bases)) <= len(rna.bases) - sizes[:, None]
        return sizes, np.exp(np.clip(scores, -60, 60)) * chances[:, None] * fits

    @cached_property
    def effective_lengths(self) -> Floats:
        """The summed weight of each transcript's fragments."""
        return np.array([self._weights(rna)[1].sum(dtype=np.float64) for rna in self.rnas])

    def draw(self, abundances: Floats, rng: np.random.Generator) -> np.ndarray:
        """[4, fragment]: its transcript, start, size, and whether its first read is sense. In random order."""
        protocol, shares = self.protocol, abundances * self.effective_lengths
        bases = sum(len(rna.bases) for rna in self.rnas) * protocol.coverage * (1 - protocol.duplicates)
        counts = rng.poisson(bases / (protocol.read_length * (1 + protocol.paired)) * shares / shares.sum())
        drawn = [np.zeros((3, 0), np.int64)]
        for number in np.flatnonzero(counts).tolist():
            sizes, weights = self._weights(self.rnas[number])
            sums = np.cumsum(weights, dtype=np.float64)
            which, starts = np.divmod(np.searchsorted(sums, rng.random(counts[number]) * sums[-1]), weights.shape[1])
            drawn.append(np.array([np.full(len(starts), number), starts, sizes[which]]))
        sense_share = {"forward": 1, "reverse": 0, "unstranded": 0.5}[protocol.strandedness]
        fragments = np.vstack([np.hstack(drawn), rng.random(counts.sum()) < sense_share])
        copies = rng.geometric(1 - protocol.duplicates, counts.sum())
        return rng.permutation(np.repeat(fragments, copies, axis=1), axis=1)

    def reads(self, fragments: np.ndarray, rng: np.random.Generator) -> Iterator[list[Bytes]]:
        """Batches of first reads, and of their mates, as [read, letter]."""
        protocol, places = self.protocol, np.arange(self.protocol.read_length)
        strands = both_strands(np.concatenate([rna.bases for rna in self.rnas])).ravel()
        firsts = np.cumsum([0, *(len(rna.bases) for rna in self.rnas)])
        for first in range(0, fragments.shape[1], _READS_AT_ONCE):
            numbers, starts, sizes, is_sense = fragments[:, first : first + _READS_AT_ONCE]
            starts, batch = firsts[numbers] + starts, []
            for mate in range(1 + protocol.paired):
                sites = np.where(is_sense != mate, starts, len(strands) - starts - sizes)
                reads = strands.take(sites[:, None] + places, mode="clip")
                short, at = np.nonzero(places >= sizes[:, None])
                reads[short, at] = encode(_ADAPTERS[mate].ljust(len(places), "G"))[at - sizes[short]]
                wrong = rng.integers(reads.size, size=rng.binomial(reads.size, protocol.error_rate))
                reads.ravel()[wrong] = (reads.ravel()[wrong] + rng.integers(1, 4, len(wrong))) % 4
                batch.append(DNA_LETTERS[reads])
            yield batch
