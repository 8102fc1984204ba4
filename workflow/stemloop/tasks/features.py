"""Blocks of features for the cheap models. Stored models name their blocks, so a block's meaning never changes."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from stemloop.datasets.words import Joined, word_profiles
from stemloop.formats.alphabet import UNKNOWN
from stemloop.jit import inlined, kernel
from stemloop.tasks.inputs import Rnas

_AUG, _STOPS = 14, (48, 50, 56)  # codons as numbers in base 4
_SPACED = ((0, 2), (0, 3), (0, 1, 3, 4), (0, 1, 4, 5), (0, 1, 2, 4, 5, 6), (0, 1, 3, 4, 6, 7))
_FLANKS = (10, 30, 80)  # where the stretches on either side of the centre end
_PLACED_REACH, _SIDE = 40, 100


@inlined
def _codon(letters: NDArray[np.uint8], place: int) -> int:
    first, second, third = letters[place], letters[place + 1], letters[place + 2]
    return 16 * first + 4 * second + third if max(first, second, third) < UNKNOWN else -1


@kernel
def _reading_frames(items: Joined) -> NDArray[np.int64]:
    """[item, kind, 0 or 1]: the start and stop of its two longest ORFs, and of its longest stretch without a stop."""
    frames = np.zeros((len(items.starts), 3, 2), np.int64)
    for item, found in enumerate(frames):
        found[:] = items.starts[item]
        for first in range(items.starts[item], items.starts[item] + 3):
            opened, after_stop = -1, first
            for place in range(first, items.stops[item] + 1, 3):
                is_last = place + 3 > items.stops[item]
                codon = -1 if is_last else _codon(items.letters, place)
                if codon == _AUG and opened < 0:
                    opened = place
                elif is_last or codon in _STOPS:
                    if place - after_stop > found[2, 1] - found[2, 0]:
                        found[2] = after_stop, place
                    if opened >= 0 and place - opened > found[1, 1] - found[1, 0]:
                        found[1] = opened, place
                        if place - opened > found[0, 1] - found[0, 0]:
                            found[1] = found[0]
                            found[0] = opened, place
                    opened, after_stop = -1, place + 3
    return frames


def _kmers(items: Joined, longest: int, alphabet: int = 4) -> list[Any]:
    return [word_profiles(items, range(k), alphabet) for k in range(1, longest + 1)]


def _length_gc(rnas: Rnas) -> list[Any]:
    shares = word_profiles(rnas.letters, [0]).toarray() ** 2
    return [np.column_stack([np.log(rnas.lengths), shares[:, 1] + shares[:, 2]])]


def _frame_sizes(rnas: Rnas) -> list[Any]:
    items = rnas.letters
    starts, stops = _reading_frames(items).transpose(2, 0, 1)
    sizes = stops - starts
    flanks = [starts[:, ::2] - items.starts[:, None], items.stops[:, None] - stops[:, ::2]]
    return [0.2 * np.log1p(np.hstack([sizes, *flanks])), sizes / rnas.lengths[:, None]]


def _codons(rnas: Rnas) -> list[Any]:
    """Codons and their pairs, in the longest ORF and the longest stretch without a stop, which count by their size."""
    blocks = []
    for starts, stops in _reading_frames(rnas.letters).transpose(1, 2, 0)[::2]:
        frame = Joined(rnas.letters.letters, starts.copy(), stops.copy())
        size = sparse.diags(np.minimum((stops - starts) / 600, 1) ** 0.5, dtype=np.float32)
        blocks += [
            size @ word_profiles(frame, offsets, step=3) for offsets in ([0], [1], [2], [2, 3], range(3), range(6))
        ]
    return blocks


def _starts(rnas: Rnas) -> list[Any]:
    """The bases around the start of the longest ORF, and the words before and after that ORF."""
    letters, starts, stops = rnas.letters
    opened, closed = _reading_frames(rnas.letters)[:, 0].T.copy()
    context = (Joined(letters, *(np.clip(opened + end, starts, stops) for end in (at, at + 1))) for at in range(-6, 6))
    outside = Joined(letters, starts, opened), Joined(letters, closed, stops)
    return [*(0.15 * word_profiles(own, [0]) for own in context), *(0.5 * k for own in outside for k in _kmers(own, 3))]


def _around_centre(items: Joined, low: int, high: int) -> Joined:
    centres = (items.starts + items.stops) // 2
    return Joined(items.letters, *(np.clip(centres + end, items.starts, items.stops) for end in (low, high)))


def _placed(rnas: Rnas, longest: int) -> list[Any]:
    """The word at each place near the centre."""
    reach = _PLACED_REACH // 2 if rnas.by_site else _PLACED_REACH
    stretches = ((k, place) for k in range(1, longest + 1) for place in range(-reach, reach + 2 - k))
    return [0.2 * word_profiles(_around_centre(rnas.letters, at, at + k), range(k)) for k, at in stretches]


def _flanks(rnas: Rnas) -> list[Any]:
    bounds = [-(10**9), *(-end for end in _FLANKS[::-1]), 0, *_FLANKS, 10**9]
    stretches = (_around_centre(rnas.letters, low, high) for low, high in pairwise(bounds))
    return [0.5 * block for stretch in stretches for block in _kmers(stretch, 4)]


@kernel
def _open_reaches(items: Joined) -> NDArray[np.float64]:
    """[item, side and rank]: in each frame, longest first, the codons from the centre to the first stop."""
    reaches = np.zeros((len(items.starts), 2, 3))
    for item in range(len(items.starts)):
        centre = (items.starts[item] + items.stops[item]) // 2
        for side, step in enumerate((-3, 3)):
            for frame in range(3):
                place = centre + step + frame - 1
                while (
                    items.starts[item] <= place <= items.stops[item] - 3 and _codon(items.letters, place) not in _STOPS
                ):
                    place += step
                    reaches[item, side, frame] += 1
            reaches[item, side].sort()
    return reaches.reshape(-1, 6)


def _sides(rnas: Rnas) -> list[Any]:
    """An exon on either side of the centre shows in its hexamers, and in a frame without stops."""
    sides = (_around_centre(rnas.letters, low, high) for low, high in ((-_SIDE, -4), (4, _SIDE)))
    return [
        *(word_profiles(side, range(k)) for side in sides for k in (5, 6)),
        0.2 * np.log1p(_open_reaches(rnas.letters)),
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
    shapes = (word_profiles(rnas.states, range(0, 5 * step, step), 3) for step in (1, 3, 8))
    return [*_kmers(both, 3, 12), *shapes]


_BLOCKS: dict[str, Callable[[Rnas], list[Any]]] = {
    "nothing": lambda rnas: [np.zeros((len(rnas), 1))],
    "length_gc": _length_gc,
    "frame_sizes": _frame_sizes,
    "short_kmers": lambda rnas: _kmers(rnas.letters, 3),
    "kmers": lambda rnas: _kmers(rnas.letters, 6),
    "spaced": lambda rnas: [word_profiles(rnas.letters, offsets) for offsets in _SPACED],
    "codons": _codons,
    "placed_bases": lambda rnas: _placed(rnas, 1),
    "placed": lambda rnas: _placed(rnas, 3),
    "flanks": _flanks,
    "sides": _sides,
    "starts": _starts,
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
    return (
        [*blocks, "codons", "starts", "frame_sizes"] if np.median(rnas.lengths) > 300 else [*blocks, "spaced", "ends"]
    )
