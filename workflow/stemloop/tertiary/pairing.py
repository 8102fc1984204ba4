"""A secondary structure as the 3D steps use it: its stems, and how far apart it leaves residues."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import shortest_path

from stemloop.formats.alphabet import Bases
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.structure.probabilities import PairProbabilities


@dataclass(frozen=True)
class Pairing:
    bases: Bases
    structure: PairTable
    probabilities: PairProbabilities

    @classmethod
    def certain(cls, bases: Bases, structure: PairTable) -> "Pairing":
        return cls(bases, structure, PairProbabilities.certain(structure))

    def stems(self) -> list[NDArray[np.int64]]:
        """Each run of stacked pairs, as [pair, 0 or 1] from the outside in."""
        i = np.flatnonzero(self.structure > np.arange(len(self.structure)))
        pairs = np.column_stack([i, self.structure[i]])
        return np.split(pairs, np.flatnonzero((np.diff(pairs, axis=0) != (1, -1)).any(axis=1)) + 1) if len(i) else []

    def steps_between(self) -> NDArray[np.float64]:
        """[i, j]: the fewest steps along the backbone and across pairs."""
        length = len(self.bases)
        paired = np.flatnonzero(self.structure != UNPAIRED)
        ends = np.append(np.arange(length - 1), paired), np.append(np.arange(1, length), self.structure[paired])
        links = coo_array((np.ones(len(ends[0])), tuple(end.astype(np.int32) for end in ends)), (length, length))
        return shortest_path(links.tocsr(), directed=False, unweighted=True)
