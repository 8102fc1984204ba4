"""Each observed fragment beside a few that could have been observed: of its gene, its strand and its length.

Comparing within a set takes out the gene's abundance and the distribution of lengths, so neither needs a model.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from stemloop.bias.features import Floats
from stemloop.bias.placement import Placed, ranks_within
from stemloop.bias.transcriptome import CAUSES, Integers

_CONTROLS = 4
_MOST_SETS = 120_000
_LEAST_CAP = 100  # sets that a gene may always give
_MOST_MISPLACED = 0.05  # of the pairs at two sites, those that may come from an isoform spliced otherwise
TRIMMED = 0.02  # of a gene's fragments at each end


@dataclass(frozen=True)
class MatchedSets:
    """Member 0 of a set is the observed fragment."""

    genes: Integers  # [set]
    sites: Integers  # [set, member, end]
    causes: Floats  # [cause, set, member]; for a single read, their mean over the lengths that its fragment may have
    holders: sparse.csr_array | None = None  # [set and member, sharer]: for pairs, whether it holds the fragment


def _bounds(genes: Integers, values: Integers, count: int) -> Integers:
    """[gene]: the value below which the trimmed share of its fragments lie."""
    order, sizes = np.lexsort((values, genes)), np.bincount(genes, minlength=count)
    return values[order][np.minimum(np.cumsum(sizes) - sizes + (TRIMMED * sizes).astype(int), len(order) - 1)]


def gene_cap(sizes: Integers) -> int:
    """How many fragments one gene may give, so that the deepest do not decide."""
    cap = max(np.quantile(sizes[sizes > 0], 0.8), _LEAST_CAP)
    while np.minimum(sizes, cap).sum() > _MOST_SETS:
        cap *= 0.95
    return int(cap)


def _holders(placed: Placed, sites: Integers, density: Floats) -> sparse.csr_array:
    """No transcript holds a pair that cannot be used, or whose inside is in doubt."""
    ends, own = sites.reshape(-1, 2), density[placed.sharing.transcripts]
    whole, ends_only = placed.sharing.of_pairs(*ends.T)
    is_usable = placed.is_usable[ends].all(axis=1) & (ends_only @ own <= _MOST_MISPLACED * (whole @ own))
    return sparse.csr_array(sparse.diags_array(is_usable, dtype=np.float32) @ whole)


def matched_sets(placed: Placed, density: Floats, rng: np.random.Generator) -> MatchedSets | None:
    rnas, first = placed.rnas, placed.ends[:, 0]
    genes, is_sense = rnas.owners(first), first < len(rnas.bases)
    # A single read stands for the longest fragment that it may begin, so that every length fits.
    sizes = rnas.mirrored(placed.ends[:, 1]) + 1 - first if placed.is_paired else np.full(len(first), placed.longest)
    starts = np.where(is_sense, first, rnas.mirrored(first) + 1 - sizes)
    fits = (starts >= rnas.starts[genes]) & (starts + sizes <= (rnas.starts + rnas.lengths)[genes])
    genes, is_sense, starts, sizes = (values[fits] for values in (genes, is_sense, starts, sizes))
    if not len(genes):
        return None

    # Annotated ends are often wrong. Given the outermost fragments, those between them are still a fair draw.
    count = len(rnas.starts)
    low, high = _bounds(genes, starts, count)[genes], -_bounds(genes, -starts - sizes, count)[genes] - sizes
    kept = np.flatnonzero((low < starts) & (starts < high))
    if not len(kept):
        return None
    kept = kept[ranks_within(genes[kept]) < gene_cap(np.bincount(genes[kept]))]
    genes, is_sense, starts, sizes, low, high = (
        values[kept, None] for values in (genes, is_sense, starts, sizes, low, high)
    )
    # Controls lie an even distance away, so odd and even starts make two halves that share no start.
    shifts = 2 * rng.integers(-((starts - low - 1) // 2), (high - starts + 1) // 2, (len(kept), 1 + _CONTROLS))
    shifts[:, 0] = 0
    starts = starts + shifts
    stops = starts + sizes
    if placed.is_paired:
        sites = np.stack([starts, rnas.mirrored(stops - 1)], -1)
        kept = _holders(placed, sites[:, 0], density).sum(axis=1) > 0
        genes, starts, stops, sites = (values[kept] for values in (genes, starts, stops, sites))
        return MatchedSets(genes[:, 0], sites, rnas.causes(genes, starts, stops), _holders(placed, sites, density))
    causes = np.zeros((len(CAUSES), *starts.shape))
    for size in placed.lengths:
        own = np.where(is_sense, starts, stops - size)
        causes += rnas.causes(genes, own, own + size) / len(placed.lengths)
    return MatchedSets(genes[:, 0], np.where(is_sense, starts, rnas.mirrored(stops - 1))[..., None], causes)
