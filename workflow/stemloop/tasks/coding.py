"""Signs that an RNA codes: its reading frames, and stretches that read like the long ORFs of the training set."""

import numpy as np
from numpy.typing import NDArray

from stemloop.datasets.words import Joined, word_vectors
from stemloop.formats.alphabet import UNKNOWN
from stemloop.runtime.jit import inlined, kernel

_AUG = 14  # codons as numbers in base 4
_STOPS = (48, 50, 56)  # UAA, UAG and UGA
_SURELY_CODING = 600  # bases; chance seldom leaves an ORF this long


@inlined
def _codon(letters: NDArray[np.uint8], place: int) -> int:
    """The three bases from `place` as a number from 0 to 63, or -1 if one is unknown."""
    first, second, third = letters[place], letters[place + 1], letters[place + 2]
    return 16 * first + 4 * second + third if max(first, second, third) < UNKNOWN else -1


@kernel
def reading_frames(items: Joined) -> NDArray[np.int64]:
    """[item, kind, 0 or 1]: the start and stop of its two longest ORFs, and of its longest stretch without a stop."""
    frames = np.zeros((len(items.starts), 3, 2), np.int64)
    for item, found in enumerate(frames):
        found[:] = items.starts[item]
        for first in range(items.starts[item], items.starts[item] + 3):
            opened = -1
            after_stop = first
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
                    opened = -1
                    after_stop = place + 3
    return frames


@kernel
def open_reaches(items: Joined) -> NDArray[np.float64]:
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


def codon_pair_scores(rnas: Joined) -> NDArray[np.float64]:
    """For each hexamer, the log-odds that it is two codons of a long ORF. It needs no labels."""

    def shares(stretches: Joined, step: int) -> NDArray[np.float64]:
        sizes = (stretches.stops - stretches.starts) / step
        counts = sizes @ word_vectors(stretches, range(6), step=step).power(2) + 0.5
        return counts / counts.sum()

    starts, stops = reading_frames(rnas)[:, 0].T
    is_long = stops - starts >= _SURELY_CODING
    return np.log(shares(Joined(rnas.letters, starts[is_long], stops[is_long]), 3) / shares(rnas, 1))


@kernel
def coding_stretches(items: Joined, scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """[item, 5]: the best stretch's score, length and flanks, and the best score in another frame."""
    found = np.zeros((len(items.starts), 5))
    for item, (start, stop) in enumerate(zip(items.starts, items.stops)):  # noqa: B905 (Numba's zip has no strict)
        best = np.zeros((3, 4))
        for frame in range(3):
            total = 0.0
            first = start + frame
            for place in range(start + frame, stop - 5, 3):
                one, other = _codon(items.letters, place), _codon(items.letters, place + 3)
                total += scores[64 * one + other] if min(one, other) >= 0 else 0
                if total < 0:
                    total = 0.0
                    first = place
                if total > best[frame, 0]:
                    best[frame] = total, float(place - first), float(first - start), float(stop - place)
        ranked = best[np.argsort(best[:, 0])]
        found[item, :4] = ranked[2]
        found[item, 4] = ranked[1, 0]
    return found
