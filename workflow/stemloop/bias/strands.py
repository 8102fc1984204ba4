"""Genes as the model of read starts sees them, and the score that it is judged by."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from stemloop.bias.features import Floats
from stemloop.formats.alphabet import Bases


@dataclass(frozen=True)
class Gene:
    """A gene's strands, end to end, each running as its reads do. Every array has one value a base."""

    bases: Bases
    mfe: Floats  # of the RNA's k-mer around the base
    position: Floats  # from -1 at the RNA's 5' end to 1 at its 3' end
    is_antisense: NDArray[np.bool_]
    counts: Floats  # reads that start here
    baseline: Floats  # proportional to the reads expected without bias; 0 where the base is only context
    clusters: NDArray[np.int64] | None = None

    @classmethod
    def of(cls, bases: Bases, mfe: Floats, counts: Floats, baseline: Floats, clusters: NDArray | None = None) -> "Gene":
        """`mfe` and `clusters` run along the RNA. If `bases` is twice as long, its reverse complement follows."""

        def mirrored(values: NDArray) -> NDArray:
            return np.concatenate([values, values[::-1]])[: len(bases)]

        position = mirrored(np.linspace(-1, 1, len(mfe)))
        is_antisense = np.arange(len(bases)) >= len(mfe)
        return cls(
            bases,
            mirrored(mfe),
            position,
            is_antisense,
            counts,
            baseline,
            None if clusters is None else mirrored(clusters),
        )

    @property
    def scored(self) -> NDArray[np.bool_]:
        return self.baseline > 0

    @property
    def reads(self) -> float:
        return float(self.counts[self.scored].sum())

    def expected(self, bias: Floats | float = 1.0) -> Floats:
        """The reads expected at the scored bases under a bias, scaled to their observed total."""
        rates = (self.baseline * bias)[self.scored]
        return rates * self.reads / max(rates.sum(), 1e-300)


def deviance_r2(genes: Sequence[Gene], biases: Sequence[Floats]) -> float:
    """The share of the Poisson deviance of no bias that the biases remove."""

    def deviance(gene: Gene, bias: Floats | float) -> float:
        counts = gene.counts[gene.scored]
        return float(xlogy(counts, counts / np.maximum(gene.expected(bias), 1e-300)).sum())

    flat = sum(deviance(gene, 1.0) for gene in genes)
    return 1 - sum(map(deviance, genes, biases)) / flat if flat > 0 else np.nan
