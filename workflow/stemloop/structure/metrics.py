"""Agreement between a predicted and a reference structure."""

import numpy as np

from stemloop.formats.dotbracket import UNPAIRED, PairTable


def f1(predicted: PairTable, reference: PairTable) -> float:
    """F1 over exact pairs. Two structures without pairs agree fully."""
    paired = np.count_nonzero(predicted != UNPAIRED) + np.count_nonzero(reference != UNPAIRED)
    shared = np.count_nonzero((predicted == reference) & (reference != UNPAIRED))
    return float(2 * shared / paired) if paired else 1.0
