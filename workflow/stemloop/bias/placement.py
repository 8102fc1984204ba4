"""Where a sample's fragments lie on the main isoforms of its well-covered genes.

salmon has said how abundant each transcript is. A read is placed by one exact seed near its start. Other transcripts
that hold the seed add reads to that site, which `sharing` lets the model allow for.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stemloop.bias.abundance import Assignment
from stemloop.bias.features import Floats
from stemloop.bias.kmers import Reads, ids_at
from stemloop.bias.library import LONGEST_FRAGMENT, STRANDED_SHARE, assumed_lengths, length_quantiles, length_weights
from stemloop.bias.panel import Seeds, ranked_genes
from stemloop.bias.sharing import Sharing, find_sharing
from stemloop.bias.transcriptome import Integers, Transcriptome
from stemloop.formats.annotation import Transcript

_MOST_GENES = 1000
_FEWEST_FRAGMENTS = 20  # of a gene's main isoform
_SHORTEST_GENE = 400  # bases
_MOST_KEPT = 5000  # fragments of one gene
_LARGEST_EXCESS = 3  # a site with more than this times the main isoform's reads belongs to others
_FEWEST_PAIRS = 30  # with fewer, the first reads are taken as single


@dataclass(frozen=True)
class Placed:
    genes: list[str]
    rnas: Transcriptome  # the main isoform of each
    sharing: Sharing
    is_usable: NDArray[np.bool_]  # [site]
    reads: NDArray[np.int32]  # [mate, site]
    ends: Integers  # [fragment, end]: the sites of its 5' and 3' end, or of a single read; in random order
    length_shares: Floats  # of the fragments, by length
    read_length: int

    @property
    def is_paired(self) -> bool:
        return self.ends.shape[1] == 2

    @property
    def lengths(self) -> Integers:
        return length_quantiles(self.length_shares)

    @property
    def longest(self) -> int:
        """Nearly all fragments are shorter."""
        return int(np.searchsorted(np.cumsum(self.length_shares), 0.98))

    def exposure(self, density: Floats) -> Floats:
        """[site]: the reads to expect without bias, given each of the reference's transcripts' reads a base."""
        return (self.sharing.of_reads(density, np.cumsum(self.length_shares)) + 1e-9) * self.is_usable


def ranks_within(groups: Integers) -> Integers:
    """How many earlier items are of each one's group."""
    order, ranks = np.argsort(groups, kind="stable"), np.empty(len(groups), np.int64)
    ranks[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return ranks


def _main_isoforms(models: Sequence[Transcript], reads: Floats) -> Integers:
    by_gene = ranked_genes(models, reads, _SHORTEST_GENE)
    main = np.array([max(isoforms, key=lambda number: reads[number]) for isoforms in by_gene], np.int64)
    main = main[np.argsort(-reads[main], kind="stable")[:_MOST_GENES]]
    return np.sort(main[reads[main] >= _FEWEST_FRAGMENTS])


def _site_of_seed(rnas: Transcriptome, seeds: Seeds) -> NDArray[np.int32]:
    """0 for a seed that several sites have."""
    numbers, site_of = range(len(rnas.starts)), np.zeros(len(seeds.index.text), np.int32)
    ids = np.concatenate([np.zeros(1, np.int32), *(seeds.start_ids(number).ravel() for number in numbers)])
    site_of[ids] = np.concatenate([[0], *(rnas.sites_of(number).ravel() for number in numbers)])
    site_of[0] = 0
    return site_of * (np.bincount(ids, minlength=len(site_of)) == 1)


def _read_sites(
    batches: Iterable[tuple[Reads, Reads]], seeds: Seeds, site_of: NDArray[np.int32]
) -> tuple[NDArray[np.int32], int]:
    """[mate, fragment] for the fragments that have any, and the usual length of a read."""
    found, lengths = [np.zeros((2, 0), np.int32)], []
    for batch in batches:
        sites = np.zeros((2, len(batch[0].starts)), np.int32)
        for row, reads in zip(sites, batch, strict=True):
            row[: len(reads.starts)] = site_of[ids_at(seeds.index, reads, seeds.offset)]
        found.append(sites[:, sites.any(axis=0)])
        lengths += (batch[0].stops - batch[0].starts)[:100].tolist()
    return np.concatenate(found, axis=1), int(np.median(lengths or [0]))


def _of_usual_strand(sites: NDArray[np.int32], first_antisense: int) -> NDArray[np.int32]:
    """In a stranded library, a fragment on the other strand is another gene's."""
    is_sense = np.where(sites[0] > 0, sites[0] < first_antisense, sites[1] >= first_antisense)
    for is_usual in (is_sense, ~is_sense):
        if is_usual.sum() >= STRANDED_SHARE * len(is_usual):
            return sites[:, is_usual]
    return sites


def _pairs(rnas: Transcriptome, sites: NDArray[np.int32]) -> tuple[Integers, Floats]:
    """The ends of the pairs that face each other, and the weight of each length."""
    five, three = np.sort(sites, axis=0).astype(np.int64)
    owners, size = rnas.owners(five), rnas.mirrored(three) + 1 - five
    kept = (five > 0) & (five < len(rnas.bases)) & (three >= len(rnas.bases)) & (owners == rnas.owners(three))
    kept &= (size > 0) & (size <= LONGEST_FRAGMENT)
    return np.column_stack([five[kept], three[kept]]), length_weights(size[kept], rnas.lengths[owners[kept]])


def place_fragments(
    batches: Iterable[tuple[Reads, Reads]],
    models: Sequence[Transcript],
    reference: Transcriptome,
    assignment: Assignment,
    *,
    k: int,
    assumed_length: int,
    seed: int,
) -> Placed:
    main = _main_isoforms(models, assignment.reads)
    rnas = reference.subset(main)
    seeds = Seeds.of([*map(rnas.sequence, range(len(main)))], k)
    site_of = _site_of_seed(rnas, seeds)
    sharing = find_sharing(reference, assignment.sharers(main), rnas, seeds, site_of)
    density, own_sites = assignment.density, np.flatnonzero(np.bincount(site_of)[1:]) + 1
    is_usable = np.zeros(len(rnas.strands), np.bool_)
    expected = sharing.of_reads(density)[own_sites]
    is_usable[own_sites] = expected <= _LARGEST_EXCESS * density[main[rnas.owners(own_sites)]]

    sites, read_length = _read_sites(batches, seeds, site_of * is_usable[site_of])
    sites = _of_usual_strand(sites, len(rnas.bases))
    reads = np.array([np.bincount(row, minlength=len(is_usable)) * is_usable for row in sites], np.int32)
    ends, weights = _pairs(rnas, sites)
    if len(ends) < max(_FEWEST_PAIRS, sites.shape[1] / 5):
        ends, weights = sites[0, sites[0] > 0, None].astype(np.int64), assumed_lengths(assumed_length)
    ends = np.random.default_rng(seed).permutation(ends)
    ends = ends[ranks_within(rnas.owners(ends[:, 0])) < _MOST_KEPT]
    genes = [models[number].gene for number in main]
    return Placed(genes, rnas, sharing, is_usable, reads, ends, weights / weights.sum(), read_length)
