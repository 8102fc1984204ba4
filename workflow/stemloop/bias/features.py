"""GC content and minimum free energy of every k-mer of a sequence."""

from functools import cache
from typing import Any

import numpy as np
import RNA
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, UNKNOWN, Bases
from stemloop.runtime.jit import kernel
from stemloop.structure.pairs import MIN_SPAN

Floats = NDArray[Any]  # NumPy's annotations take the result of a weighted bincount for integers

_WINDOWS_PER_FOLD = 200  # ViennaRNA's matrices are quadratic even for a banded fold, so it gets short pieces
_LETTERS = np.frombuffer(b"ACGUN", np.uint8)
_VIENNA_PAIR_TYPES = {(1, 2): 1, (2, 1): 2, (2, 3): 3, (3, 2): 4, (0, 3): 5, (3, 0): 6}
_NO_NEIGHBOUR = 5  # in place of a base, beyond a window's end


def window_means(values: NDArray, width: int) -> Floats:
    """The mean of each run of `width` values."""
    sums = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
    return (sums[width:] - sums[:-width]) / width


def centred_means(values: NDArray, width: int) -> Floats:
    """The mean of the `width` values around each; near an end, that of the first or last whole window."""
    width = max(min(width, len(values)), 1)
    return np.pad(window_means(values, width), (width // 2, (width - 1) // 2), mode="edge")


def is_gc(bases: Bases) -> NDArray[np.bool_]:
    return (bases == 1) | (bases == 2)


@cache
def _exterior_energies() -> NDArray[np.int64]:
    """[i, j, base before i, base after j]: a helix that ends in the exterior loop, in dcal/mol."""
    parameters = RNA.param()
    energies = np.zeros((5, 5, 6, 6), np.int64)
    as_vienna = {0: 1, 1: 2, 2: 3, 3: 4, UNKNOWN: 0, _NO_NEIGHBOUR: -1}
    for (i, j), pair_type in _VIENNA_PAIR_TYPES.items():
        for before, after in np.ndindex(6, 6):
            energies[i, j, before, after] = RNA.E_ExtLoop(pair_type, as_vienna[before], as_vienna[after], parameters)
    return energies


@kernel
def _best_exterior_loops(bases: Bases, closed: NDArray[np.int64], exterior: NDArray[np.int64], k: int) -> NDArray:
    """Each window's MFE, from `closed[j, j - i]`, the best energy within pair (i, j), which no window changes."""
    energies = np.zeros(len(bases) - k + 1, np.int64)
    best = np.zeros(k + 1, np.int64)
    for start in range(len(energies)):
        for j in range(start, start + k):
            after = bases[j + 1] if j + 1 < start + k else _NO_NEIGHBOUR
            least = best[j - start]
            for i in range(start, j - MIN_SPAN + 1):
                before = bases[i - 1] if i > start else _NO_NEIGHBOUR
                least = min(least, best[i - start] + closed[j, j - i] + exterior[bases[i], bases[j], before, after])
            best[j - start + 1] = least
        energies[start] = best[k]
    return energies


def _piece_mfe(bases: Bases, k: int) -> Floats:
    details = RNA.md()
    details.max_bp_span = k
    compound = RNA.fold_compound(_LETTERS[bases].tobytes().decode(), details, RNA.OPTION_MFE)
    whole = compound.mfe()[1]
    if len(bases) == k:
        return np.array([round(whole, 2)])
    j, span = np.indices((len(bases), k))
    possible = (span >= MIN_SPAN) & (span <= j) & CAN_PAIR[bases[np.maximum(j - span, 0)], bases[j]]
    closed = np.full(j.shape, 10**7)
    # ViennaRNA keeps pair (i, j), counted from 1, at j(j - 1)/2 + i.
    closed[possible] = list(map(compound.matrices.c.get, ((j + 1) * j // 2 + j - span + 1)[possible].tolist()))
    return _best_exterior_loops(bases, closed, _exterior_energies(), k) / 100


def window_mfe(bases: Bases, k: int) -> Floats:
    """The MFE of every k-mer in kcal/mol: exactly RNAfold's, from banded folds of the whole sequence."""
    starts = range(0, len(bases) - k + 1, _WINDOWS_PER_FOLD)
    return np.concatenate([[], *(_piece_mfe(bases[start : start + _WINDOWS_PER_FOLD + k - 1], k) for start in starts)])


def mfe_by_base(mfe: Floats, length: int) -> Floats:
    """For each base, the MFE of the k-mer centred on it, or nearest to that."""
    spare = length - len(mfe)
    return np.pad(mfe, (spare // 2, spare - spare // 2), mode="edge") if len(mfe) else np.zeros(length)
