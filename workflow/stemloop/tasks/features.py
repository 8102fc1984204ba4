"""Blocks of features for the cheap models. Stored models name their blocks, so a block's meaning never changes."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from stemloop.datasets.words import Joined, word_vectors
from stemloop.formats.alphabet import UNKNOWN
from stemloop.tasks.coding import coding_stretches, open_reaches, reading_frames
from stemloop.tasks.inputs import Rnas

# The offsets of each gapped word's letters.
_GAPPED_WORDS = ((0, 2), (0, 3), (0, 1, 3, 4), (0, 1, 4, 5), (0, 1, 2, 4, 5, 6), (0, 1, 3, 4, 6, 7))
_FLANKS = (10, 30, 80)  # where the stretches on either side of the centre end
_POSITIONAL_REACH = 40  # bases from the centre within which a word's place counts; half as many around a site
_EXON_REACH = 100  # bases on either side of the centre that are read for signs of an exon


def _kmers(items: Joined, longest: int, alphabet: int = 4) -> list[Any]:
    return [word_vectors(items, range(k), alphabet) for k in range(1, longest + 1)]


def _length_gc(rnas: Rnas) -> list[Any]:
    shares = word_vectors(rnas.letters, [0]).toarray() ** 2
    return [np.column_stack([np.log(rnas.lengths), shares[:, 1] + shares[:, 2]])]


def _frame_sizes(rnas: Rnas) -> list[Any]:
    items = rnas.letters
    starts, stops = reading_frames(items).transpose(2, 0, 1)
    sizes = stops - starts
    flanks = [starts[:, ::2] - items.starts[:, None], items.stops[:, None] - stops[:, ::2]]
    return [0.2 * np.log1p(np.hstack([sizes, *flanks])), sizes / rnas.lengths[:, None]]


def _codons(rnas: Rnas) -> list[Any]:
    """Codons and their pairs, in the longest ORF and the longest stretch without a stop, which count by their size."""
    blocks = []
    for starts, stops in reading_frames(rnas.letters).transpose(1, 2, 0)[::2]:
        frame = Joined(rnas.letters.letters, starts.copy(), stops.copy())
        size = sparse.diags(np.minimum((stops - starts) / 600, 1) ** 0.5, dtype=np.float32)
        blocks += [
            size @ word_vectors(frame, offsets, step=3) for offsets in ([0], [1], [2], [2, 3], range(3), range(6))
        ]
    return blocks


def _orf_start_context(rnas: Rnas) -> list[Any]:
    """The bases around the start of the longest ORF, and the words before and after that ORF."""
    letters, starts, stops = rnas.letters
    opened, closed = reading_frames(rnas.letters)[:, 0].T.copy()
    context = (Joined(letters, *(np.clip(opened + end, starts, stops) for end in (at, at + 1))) for at in range(-6, 6))
    outside = Joined(letters, starts, opened), Joined(letters, closed, stops)
    return [*(0.15 * word_vectors(own, [0]) for own in context), *(0.5 * k for own in outside for k in _kmers(own, 3))]


def _around_centre(items: Joined, low: int, high: int) -> Joined:
    centres = (items.starts + items.stops) // 2
    return Joined(items.letters, *(np.clip(centres + end, items.starts, items.stops) for end in (low, high)))


def _positional_words(rnas: Rnas, longest: int) -> list[Any]:
    """The word at each place near the centre."""
    reach = _POSITIONAL_REACH // 2 if rnas.by_site else _POSITIONAL_REACH
    stretches = ((k, place) for k in range(1, longest + 1) for place in range(-reach, reach + 2 - k))
    return [0.2 * word_vectors(_around_centre(rnas.letters, at, at + k), range(k)) for k, at in stretches]


def _flanks(rnas: Rnas) -> list[Any]:
    bounds = [-(10**9), *(-end for end in _FLANKS[::-1]), 0, *_FLANKS, 10**9]
    stretches = (_around_centre(rnas.letters, low, high) for low, high in pairwise(bounds))
    return [0.5 * block for stretch in stretches for block in _kmers(stretch, 4)]


def _sides(rnas: Rnas) -> list[Any]:
    """An exon on either side of the centre shows in its hexamers, and in a frame without stops."""
    sides = (_around_centre(rnas.letters, low, high) for low, high in ((-_EXON_REACH, -4), (4, _EXON_REACH)))
    return [
        *(word_vectors(side, range(k)) for side in sides for k in (5, 6)),
        0.2 * np.log1p(open_reaches(rnas.letters)),
    ]


def _ends(rnas: Rnas) -> list[Any]:
    letters, starts, stops = rnas.letters
    ends = (
        Joined(letters, starts, np.minimum(starts + 20, stops)),
        Joined(letters, np.maximum(stops - 20, starts), stops),
    )
    return [0.5 * block for end in ends for block in _kmers(end, 4)]


def _structure(rnas: Rnas) -> list[Any]:
    both = rnas.letters._replace(
        letters=np.where(rnas.letters.letters < UNKNOWN, 4 * rnas.states.letters + rnas.letters.letters, 12)
    )
    shapes = (word_vectors(rnas.states, range(0, 5 * step, step), 3) for step in (1, 3, 8))
    return [*_kmers(both, 3, 12), *shapes]


_BLOCKS: dict[str, Callable[[Rnas], list[Any]]] = {
    "nothing": lambda rnas: [np.zeros((len(rnas), 1))],
    "length_gc": _length_gc,
    "frame_sizes": _frame_sizes,
    "short_kmers": lambda rnas: _kmers(rnas.letters, 3),
    "kmers": lambda rnas: _kmers(rnas.letters, 6),
    "spaced": lambda rnas: [word_vectors(rnas.letters, offsets) for offsets in _GAPPED_WORDS],
    "codons": _codons,
    "placed_bases": lambda rnas: _positional_words(rnas, 1),
    "placed": lambda rnas: _positional_words(rnas, 3),
    "flanks": _flanks,
    "coding": lambda rnas: [0.3 * np.log1p(coding_stretches(rnas.letters, rnas.codon_pairs))],
    "sides": _sides,
    "starts": _orf_start_context,
    "ends": _ends,
    "structure": _structure,
}


def features(rnas: Rnas, blocks: Sequence[str]) -> Any:
    """A sparse matrix, [item, feature]."""
    parts = [sparse.csr_matrix(part, dtype=np.float32) for name in blocks for part in _BLOCKS[name](rnas)]
    return sparse.hstack(parts, "csr")


def suitable_blocks(rnas: Rnas, with_structure: bool) -> list[str]:
    """Windows of one length are taken to be centred on something, and long RNAs may code."""
    if rnas.by_site:
        return ["short_kmers", "placed", *["structure"] * with_structure]
    blocks = ["kmers", *["structure"] * with_structure]
    if np.mean(rnas.lengths == np.median(rnas.lengths)) > 0.9:
        return [*blocks, "placed", "flanks", "sides"]
    if np.median(rnas.lengths) > 300:
        return [*blocks, "coding", "codons", "starts", "frame_sizes"]
    return [*blocks, "spaced", "ends"]
