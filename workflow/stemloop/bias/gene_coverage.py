"""What the read starts on a sample's well-covered genes show without a model."""

import numpy as np
import pandas as pd

from stemloop.bias.estimates import Unevenness, even_bins
from stemloop.bias.features import Floats
from stemloop.bias.matched_sets import TRIMMED, gene_cap
from stemloop.bias.placement import Placed

PERCENTILES = np.arange(1, 101)
_FEWEST_READS = 20


def gene_unevenness(placed: Placed, density: Floats) -> pd.DataFrame:
    """Each gene's variance of efficiency between its stretches, beyond sampling noise and duplicates."""
    exposure, longest, rows = placed.exposure(density), placed.longest, []
    for number, gene in enumerate(placed.genes):
        strands = []
        for sites in placed.rnas.sites_of(number)[:, :-longest]:
            sums = np.cumsum(placed.reads[0, sites])
            if len(sites) and sums[-1] >= _FEWEST_READS:
                first, last = np.searchsorted(sums, [TRIMMED * sums[-1], (1 - TRIMMED) * sums[-1]])
                inner = sites[first + 1 : last][placed.is_usable[sites[first + 1 : last]]]
                counts, expected = placed.reads[0, inner], exposure[inner]
                if counts.any() and (bins := even_bins(counts, expected))[-1] > 0:
                    strands.append(Unevenness.along(counts, expected * counts.sum() / expected.sum(), bins))
        if strands:
            own = Unevenness.pool(strands)
            rows.append((gene, "any", (own.statistic - own.freedom) / own.fragments, own.fragments))
    table = pd.DataFrame(rows, columns=["gene", "term", "effect", "weight"])
    return table.assign(weight=table["weight"].clip(upper=gene_cap(table["weight"].to_numpy()))) if rows else table


def gene_body(placed: Placed, density: Floats) -> Floats:
    """Coverage at each of PERCENTILES from the 5' end, over its mean. Every gene counts the same."""
    exposure, profiles = placed.sharing.of_reads(density), []
    for number in range(len(placed.genes)):
        sites = placed.rnas.sites_of(number)
        starts = np.cumsum(placed.reads[:, sites].sum(axis=0) / np.maximum(exposure[sites], 1e-9), axis=1)
        sense, antisense = starts - np.pad(starts, ((0, 0), (placed.read_length, 0)))[:, : sites.shape[1]]
        if (coverage := sense + antisense[::-1]).any():
            profiles.append([part.mean() / coverage.mean() for part in np.array_split(coverage, len(PERCENTILES))])
    return np.mean(profiles, axis=0) if profiles else np.full(len(PERCENTILES), np.nan)
