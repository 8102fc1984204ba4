"""Agreement between a predicted and a reference structure."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.runtime.jit import kernel


def f1(predicted: PairTable, reference: PairTable) -> float:
    """F1 over exact pairs. Two structures without pairs agree fully."""
    paired = np.count_nonzero(predicted != UNPAIRED) + np.count_nonzero(reference != UNPAIRED)
    shared = np.count_nonzero((predicted == reference) & (reference != UNPAIRED))
    return float(2 * shared / paired) if paired else 1.0


class PairCounts(NamedTuple):
    """Counts of pairs, as arrays over RNAs. `right` and `found` differ only with slip."""

    predicted: NDArray
    right: NDArray  # predicted pairs that the reference has
    known: NDArray
    found: NDArray  # reference pairs that the prediction has
    possible: NDArray


def _matched(these: PairTable, those: PairTable, slip: bool) -> tuple[int, int]:
    i = np.flatnonzero(these > np.arange(len(these)))
    j = these[i]
    padded = np.pad(those, 1, constant_values=UNPAIRED)
    shifts = ((0, 0), (-1, 0), (1, 0), (0, -1), (0, 1))[: 5 if slip else 1]
    return len(i), int(np.any([padded[i + 1 + di] == j + dj for di, dj in shifts], axis=0).sum())


def count_pairs(predicted: PairTable, reference: PairTable, slip: bool = False) -> tuple[int, ...]:
    """The fields of PairCounts. With `slip`, a pair also matches one that differs by a base at one of its ends."""
    possible = len(reference) * (len(reference) - 1) // 2
    return (*_matched(predicted, reference, slip), *_matched(reference, predicted, slip), possible)


def scores(counts: PairCounts) -> dict[str, NDArray]:
    """Precision, recall, F1, MCC and INF. A ratio of nothing is 0, but two structures without pairs score 1."""
    predicted, right, known, found, possible = (np.asarray(values, np.float64) for values in counts)

    def ratio(above: NDArray, below: NDArray) -> NDArray:
        return np.where(predicted + known == 0, 1.0, above / np.where(below > 0, below, np.inf))

    precision, recall = ratio(right, predicted), ratio(found, known)
    wrong, missed = predicted - right, known - found
    negatives = possible - right - wrong - missed
    spread = np.sqrt(predicted * (right + missed) * (negatives + wrong) * (negatives + missed))
    return {
        "precision": precision,
        "recall": recall,
        "f1": ratio(2 * precision * recall, precision + recall),
        "mcc": ratio(right * negatives - wrong * missed, spread),
        "inf": np.sqrt(precision * recall),
    }


@kernel
def crossing_pairs(partners: PairTable) -> PairTable:
    """The pairs that cross another: both helices of each pseudoknot."""
    crossing = np.full(len(partners), UNPAIRED, np.int32)
    for i, j in enumerate(partners):
        for k in range(i + 1, j):
            if partners[k] != UNPAIRED and not i < partners[k] < j:
                crossing[i], crossing[j] = j, i
                break
    return crossing
