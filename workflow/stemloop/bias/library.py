"""One streaming pass over a sample's reads, and what it shows: strandedness, fragment lengths, isoform abundance."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, stats

from stemloop.bias.features import Floats
from stemloop.bias.kmers import Counts, Reads, count_kmers, ids_at
from stemloop.bias.panel import Panel
from stemloop.runtime.errors import InputError

LONGEST_FRAGMENT = 1500
STRANDED_SHARE = 0.8  # of reads on one strand, from which a library counts as stranded
_FEWEST_TO_INFER = 30  # with less evidence the strand is left unknown
_EM_ROUNDS = 300
_QUANTILES = 9


@dataclass(frozen=True)
class Tally:
    kmers: Counts  # by k-mer id, on the first read's strand
    seeds: NDArray[np.int32]  # [mate, fragment]: seed ids of the fragments that have any
    read_lengths: Counts  # how many reads had each length


def tally_reads(
    panel: Panel, batches: Iterable[tuple[Reads, Reads]], *, overlap_once: bool, place: bool = True
) -> Tally:
    kmers = np.zeros(len(panel.index.text), np.int64)
    read_lengths = np.zeros(LONGEST_FRAGMENT + 1, np.int64)
    seeds = [np.zeros((2, 0), np.int32)]
    for reads, mates in batches:
        count_kmers(panel.index, reads, mates, overlap_once, kmers)
        ids = np.zeros((2, len(reads.starts)), np.int32)
        for row, group in enumerate((reads, mates)):
            lengths = np.minimum(group.stops - group.starts, LONGEST_FRAGMENT)
            read_lengths += np.bincount(lengths, minlength=len(read_lengths))
            if place:
                ids[row, : len(lengths)] = ids_at(panel.seeds.index, group, panel.seeds.offset)
        seeds.append(ids[:, ids.any(axis=0)])
    read_lengths[0] = 0  # the absent mates
    if not read_lengths[panel.k :].any():
        raise InputError(f"all {read_lengths.sum():,} reads that reach the counter are shorter than k = {panel.k}")
    return Tally(kmers, np.concatenate(seeds, axis=1), read_lengths)


def _median(counts: NDArray) -> int:
    return int(np.searchsorted(np.cumsum(counts), counts.sum() / 2))


def assumed_lengths(mean: int) -> Floats:
    """The probability of each fragment length, where single reads cannot show it."""
    density = stats.norm.pdf(np.arange(LONGEST_FRAGMENT + 1), mean, mean / 4)
    return density / density.sum()


def length_weights(sizes: Counts, whole: Counts) -> Floats:
    """[length]: how common it is among fragments of transcripts of `whole` bases, on which long ones fit less often."""
    return np.bincount(sizes, whole / np.maximum(whole - sizes, whole / 4), LONGEST_FRAGMENT + 1)


def length_quantiles(weights: Floats) -> Counts:
    """A few lengths that stand for the distribution, each as much as any other."""
    return np.searchsorted(np.cumsum(weights), (np.arange(_QUANTILES) + 0.5) / _QUANTILES * weights.sum())


@dataclass(frozen=True)
class SequencingLibrary:
    tally: Tally
    strandedness: str  # the one used: forward, reverse or unstranded
    sense_share: float  # of first reads that run as the transcript does; NaN if there are too few
    is_paired: bool  # and so the fragment lengths are measured, not assumed
    fragment_lengths: Floats  # the probability of each
    abundance: Floats  # fragments that start at one base of each member of the panel

    @property
    def read_length(self) -> int:
        return _median(self.tally.read_lengths)

    @property
    def fragment_length(self) -> int:
        return _median(self.fragment_lengths)

    @property
    def first_read_strands(self) -> Floats:
        """The shares of first reads that run along and against the transcript. Second reads have the reverse."""
        measured = 0.5 if np.isnan(self.sense_share) else self.sense_share
        sense = {"forward": 1.0, "reverse": 0.0}.get(self.strandedness, measured)
        return np.array([sense, 1 - sense])

    def room(self, length: int) -> Floats:
        """For each start along a transcript, the share of fragments that fit before its end."""
        return np.cumsum(self.fragment_lengths)[np.minimum(np.arange(length, 0, -1), LONGEST_FRAGMENT)]

    def starts_by_seed(self, panel: Panel, mate: int) -> Counts:
        counts = np.bincount(self.tally.seeds[mate], minlength=len(panel.seeds.index.text))
        counts[0] = 0
        return counts

    def exposure(self, panel: Panel, mate: int) -> sparse.csr_array:
        """[seed, member]: the reads expected to start with a seed, for each unit of a member's abundance."""
        shares = self.first_read_strands[:: -1 if mate else 1, None]
        ids = [panel.seeds.start_ids(member) for member in range(len(panel.models))]
        rows = np.concatenate([block.ravel() for block in ids])
        values = np.concatenate([(shares * self.room(block.shape[1]) * (block > 0)).ravel() for block in ids])
        columns = np.repeat(np.arange(len(ids)), [block.size for block in ids])
        return sparse.csr_array((values, (rows, columns)), (len(panel.seeds.index.text), len(ids)))


def _sense_share(panel: Panel, tally: Tally) -> float:
    on_strand = np.zeros((2, len(panel.seeds.index.text)), np.bool_)
    for member in panel.modelling:
        on_strand[[[0], [1]], panel.seeds.start_ids(member)] = True
    sense, antisense = (on_strand & ~on_strand[::-1])[:, tally.seeds[0]].sum(axis=1)
    return sense / (sense + antisense) if sense + antisense >= _FEWEST_TO_INFER else np.nan


def _abundance(panel: Panel, library: SequencingLibrary) -> Floats:
    """The Poisson maximum-likelihood abundances, by expectation-maximisation."""
    exposure = library.exposure(panel, 0)
    counts = library.starts_by_seed(panel, 0)
    totals = np.maximum(exposure.sum(axis=0), 1e-9)
    seen = np.flatnonzero(counts * exposure.sum(axis=1))
    exposure = exposure[seen]
    counts = counts[seen]
    abundance = np.ones(len(totals))
    transposed = exposure.T.tocsr()
    for _ in range(_EM_ROUNDS):
        abundance *= transposed @ (counts / np.maximum(exposure @ abundance, 1e-300)) / totals
    return abundance


def _measured_lengths(panel: Panel, library: SequencingLibrary) -> Floats | None:
    """From pairs on each gene's main isoform."""
    place, owner = np.zeros((2, 2, len(panel.seeds.index.text)), np.int64)
    lengths = np.array([0, *map(len, panel.sequences)])
    for choice in panel.choices:
        member = max(choice, key=lambda member: library.abundance[member])
        ids = panel.seeds.start_ids(member)
        place[[[0], [1]], ids] = np.arange(ids.shape[1])
        owner[[[0], [1]], ids] = member + 1
    owner[:, 0] = 0
    weights = np.zeros(LONGEST_FRAGMENT + 1)
    pairs = 0
    for sense, antisense in (library.tally.seeds, library.tally.seeds[::-1]):
        whole = lengths[owner[0, sense]]
        length = whole - place[0, sense] - place[1, antisense]
        kept = (whole > 0) & (owner[0, sense] == owner[1, antisense]) & (length > 0) & (length <= LONGEST_FRAGMENT)
        weights += length_weights(length[kept], whole[kept])
        pairs += kept.sum()
    return weights / weights.sum() if pairs >= _FEWEST_TO_INFER else None


def describe_library(panel: Panel, tally: Tally, declared: str, assumed_length: int) -> SequencingLibrary:
    """The reads decide strandedness. What was declared counts only where they are too few."""
    share = _sense_share(panel, tally)
    inferred = "forward" if share >= STRANDED_SHARE else "reverse" if share <= 1 - STRANDED_SHARE else "unstranded"
    strandedness = declared if np.isnan(share) and declared != "auto" else inferred
    library = SequencingLibrary(tally, strandedness, share, False, assumed_lengths(assumed_length), np.zeros(0))
    library = replace(library, abundance=_abundance(panel, library))
    if (measured := _measured_lengths(panel, library)) is None:
        return library
    library = replace(library, is_paired=True, fragment_lengths=measured)
    return replace(library, abundance=_abundance(panel, library))
