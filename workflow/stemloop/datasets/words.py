"""Which short words sequences are made of, as sparse matrices."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.runtime.jit import kernel


class Joined(NamedTuple):
    """Sequence k is letters[starts[k] : stops[k]]. Sequences may overlap."""

    letters: NDArray[np.uint8]
    starts: NDArray[np.int64]
    stops: NDArray[np.int64]

    @classmethod
    def of(cls, sequences: Sequence[NDArray[np.uint8]]) -> "Joined":
        bounds = np.cumsum([0, *map(len, sequences)])
        return cls(np.concatenate(sequences), bounds[:-1], bounds[1:])


@kernel
def _sparse_rows(
    joined: Joined, offsets: NDArray[np.int64], alphabet: int, step: int
) -> tuple[NDArray, NDArray, NDArray]:
    """The data, indices and row bounds of `word_vectors`, in SciPy's CSR layout."""
    counts = np.zeros(alphabet ** len(offsets), np.int32)
    room = np.minimum(joined.stops - joined.starts, len(counts)).sum()
    shares = np.empty(room, np.float32)
    words = np.empty(room, np.int32)
    ends = np.zeros(len(joined.starts) + 1, np.int64)
    for row in range(len(joined.starts)):
        end = ends[row]
        total = 0
        for start in range(joined.starts[row], joined.stops[row] - offsets[-1], step):
            word = 0
            is_known = True
            for offset in offsets:
                word = word * alphabet + joined.letters[start + offset]
                is_known &= joined.letters[start + offset] < alphabet
            if is_known:
                if counts[word] == 0:
                    words[end] = word
                    end += 1
                counts[word] += 1
                total += 1
        for k in range(ends[row], end):
            shares[k] = np.sqrt(counts[words[k]] / total)
            counts[words[k]] = 0
        ends[row + 1] = end
    return shares[: ends[-1]].copy(), words[: ends[-1]].copy(), ends


def word_vectors(joined: Joined, offsets: Iterable[int], alphabet: int = 4, step: int = 1) -> Any:
    """[sequence, word]: the root of each word's share, so that rows have length 1.

    A word is the letters at those offsets from every `step`th place. One with a letter past the alphabet is no word.
    """
    from scipy.sparse import csr_matrix

    pattern = np.array([*offsets])
    return csr_matrix(_sparse_rows(joined, pattern, alphabet, step), (len(joined.starts), alphabet ** len(pattern)))
