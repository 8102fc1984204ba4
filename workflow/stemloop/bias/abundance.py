"""How a sample's reads divide among the transcripts, by salmon and again under corrected effective lengths."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from stemloop.bias.features import Floats

_PRIOR_READS = 0.01  # for each transcript, as in salmon's variational EM
_SETTLED = 0.002  # the largest change in a round, as a share of a transcript's reads plus one
_FEWEST_READS = 1e-3  # fewer are none


@dataclass(frozen=True)
class Assignment:
    """A class is the reads that fit the same transcripts about equally well."""

    reads: Floats  # [transcript]
    effective_lengths: Floats
    likelihoods: sparse.csr_array  # [class, transcript]: of such a read, times the transcript's effective length
    class_reads: Floats

    @classmethod
    def pooled(cls, parts: Sequence["Assignment"]) -> "Assignment":
        """Of a sample's paired and its single reads, which salmon takes apart."""
        depths = [part.reads.sum() + 1 for part in parts]
        return cls(
            np.sum([part.reads for part in parts], axis=0),
            np.average([part.effective_lengths for part in parts], axis=0, weights=depths),
            sparse.vstack([part.likelihoods for part in parts], format="csr"),
            np.concatenate([part.class_reads for part in parts]),
        )

    @property
    def density(self) -> Floats:
        return self.reads / self.effective_lengths

    @property
    def tpm(self) -> Floats:
        return 1e6 * self.density / max(self.density.sum(), 1e-300)

    def sharers(self, transcripts: NDArray[np.int64]) -> NDArray[np.int64]:
        """The transcripts, and those with reads that share a class with one of them."""
        is_given = np.isin(np.arange(len(self.reads)), transcripts)
        others = np.unique(self.likelihoods[self.likelihoods @ is_given > 0].indices)
        return np.union1d(transcripts, others[self.reads[others] >= 1])

    def reassigned(self, bias: Floats, rounds: int) -> "Assignment":
        """With each effective length multiplied by the transcript's `bias`, which changes how isoforms share reads."""
        lengths, transposed = self.effective_lengths * bias, self.likelihoods.T.tocsr()

        def divided(rates: Floats) -> Floats:
            return rates * (transposed @ (self.class_reads / np.maximum(self.likelihoods @ rates, 1e-300)))

        # An isoform that salmon left with no reads gets a new chance.
        reads = 0.9 * self.reads + 0.1 * divided(1 / lengths)
        for _ in range(rounds):
            earlier, reads = reads, divided(np.exp(special.digamma(reads + _PRIOR_READS)) / lengths)
            if (np.abs(reads - earlier) < _SETTLED * (reads + 1)).all():
                break
        return replace(self, reads=reads * (reads >= _FEWEST_READS), effective_lengths=lengths)
