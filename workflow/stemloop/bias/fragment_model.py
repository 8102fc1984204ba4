"""A sample's bias, as the weight of any fragment, and what that does to each transcript's effective length."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from stemloop.bias.curves import FLAT, Curves
from stemloop.bias.features import Floats
from stemloop.bias.priming import NO_PREFERENCES, OFFSETS, site_scores
from stemloop.bias.transcriptome import CAUSES, STEP, Integers, Transcriptome
from stemloop.runtime.parallel import batches

_BASES_AT_ONCE = 500_000


@dataclass(frozen=True)
class FragmentModel:
    """The log of a fragment's weight is the sum of its ends' priming scores and of the curves."""

    lengths: Integers  # evenly spaced quantiles
    preferences: Floats = field(default_factory=lambda: NO_PREFERENCES)  # [end, offset, pair of bases]
    curves: Curves = FLAT

    def _mean_weights(self, rnas: Transcriptome) -> Floats:
        """Fragments are taken STEP starts and STEP stops at a time, and the lengths in turn."""
        primed = np.exp(site_scores(rnas.strands, self.preferences)).reshape(2, -1, STEP) @ np.full(STEP, 1 / STEP)
        counts = -(-rnas.lengths // STEP)
        owners = np.repeat(np.arange(len(counts)), counts)
        steps = np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)
        in_turn = np.maximum(np.round(self.lengths / STEP).astype(int), 1)[steps % len(self.lengths)]
        starts, ends = rnas.starts[owners] + STEP * steps, (rnas.starts + rnas.lengths)[owners]
        stops = starts + STEP * in_turn
        fits = (stops <= ends) | (steps == 0)
        owners, starts, stops, ends = owners[fits], starts[fits], np.minimum(stops, ends)[fits], ends[fits]
        weights = primed[0, starts // STEP] * primed[1, -1 - np.minimum(stops, ends - 1) // STEP]
        shift = np.minimum(STEP // 2, ends - stops)
        weights *= np.exp(self.curves(rnas.causes(owners, starts + shift, stops + shift)))
        return np.bincount(owners, weights) / np.bincount(owners)

    def bias(self, reference: Transcriptome, numbers: Integers) -> Floats:
        """[transcript]: the mean weight of its fragments, over the median transcript's. 1 for those not numbered."""
        bias = np.ones(len(reference.lengths))
        for some in batches(numbers.tolist(), lambda number: reference.lengths[number], _BASES_AT_ONCE):
            bias[some] = self._mean_weights(reference.subset(np.array(some)))
        bias[numbers] /= np.median(bias[numbers])
        return bias

    def curve_table(self) -> pd.DataFrame:
        """Each curve as folds, in the units that users know. Priming is the spread of preference at each offset."""
        units = {"gc": 100, "structure": -1, "end_structure": -1, "position": 100}
        parts = []
        for cause, grid, scores in zip(CAUSES, self.curves.grids, self.curves.scores, strict=True):
            values = grid * units[cause] if cause in units else grid**2
            is_shown = (np.arange(len(grid)) % 3 == 1) & (grid >= 0) & ((grid <= 1) | (cause not in ("gc", "position")))
            parts.append(pd.DataFrame({"cause": cause, "value": values, "fold": np.exp(scores)})[is_shown])
        by_base = self.preferences.reshape(len(self.preferences), -1, 4, 4).mean(axis=3)
        spread = np.exp(np.ptp(by_base, axis=2).mean(axis=0))
        return pd.concat(
            [*parts, pd.DataFrame({"cause": "hexamer", "value": np.array(OFFSETS[:-1]) + 1, "fold": spread})]
        )
