"""Which transcripts can give a read at each site of the main isoforms, or a pair at two sites."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from stemloop.bias.features import Floats
from stemloop.bias.kmers import Reads, ids_at
from stemloop.bias.library import LONGEST_FRAGMENT
from stemloop.bias.panel import Seeds
from stemloop.bias.transcriptome import Integers, Transcriptome
from stemloop.formats.reference import reverse_complement

_SHIFTS = 32749  # shifts are kept modulo this, to fit 16 bits


@dataclass(frozen=True)
class Sharing:
    """The arrays are [site, transcript], with an entry where the transcript holds the site's seed."""

    transcripts: Integers  # their numbers in the reference
    room: sparse.csr_array  # its bases from there on
    shifts: sparse.csr_array  # of its place from the site's; two sites with one shift are as far apart in both

    def of_reads(self, density: Floats, fitting: Floats | None = None) -> Floats:
        """[site]: the summed density. `fitting` is [room]: the share of fragments that need no more."""
        weights = np.ones(self.room.nnz) if fitting is None else fitting.take(self.room.data, mode="clip")
        return (
            sparse.csr_array((weights, self.room.indices, self.room.indptr), self.room.shape)
            @ density[self.transcripts]
        )

    def of_pairs(self, five: Integers, three: Integers) -> tuple[sparse.csr_array, sparse.csr_array]:
        """[pair, transcript]: whether it holds the whole fragment, and whether it holds only its two ends."""
        one, other = self.shifts[five], self.shifts[three]
        both = (one != 0) * (other != 0)
        ends_only = both * (one != other)
        return both != ends_only, ends_only


def find_sharing(
    reference: Transcriptome, transcripts: Integers, rnas: Transcriptome, seeds: Seeds, site_of: NDArray[np.int32]
) -> Sharing:
    def entries(sequence: str) -> Iterable[NDArray[np.int32]]:
        length = len(sequence)
        for is_reversed, strand in enumerate((sequence, reverse_complement(sequence))):
            at_every_base = Reads(Reads.of([strand]).letters, np.arange(length), np.full(length, length))
            found = site_of[ids_at(seeds.index, at_every_base, seeds.offset)]
            places = np.flatnonzero(found)
            sites = found[places].astype(np.int64)
            shifts = length - 1 - places - rnas.mirrored(sites) if is_reversed else places - sites
            yield np.array([sites, np.minimum(length - places, LONGEST_FRAGMENT), shifts % _SHIFTS + 1], np.int32)

    columns = [np.hstack([*entries(reference.sequence(number))]) for number in transcripts.tolist()]
    sites, *values = np.hstack([np.zeros((3, 0), np.int32), *columns])
    bounds, shape = (
        np.cumsum([0, *(own.shape[1] for own in columns)], dtype=np.int32),
        (len(rnas.strands), len(columns)),
    )
    return Sharing(
        transcripts, *(sparse.csc_array((own.astype(np.int16), sites, bounds), shape).tocsr() for own in values)
    )
