"""Conditional logistic regression: which member of each matched set was observed?

Its terms are some free columns, and the bases around each end. The latter are many, so each offset's are shrunk as far
as the data leave them in doubt. Genes, not fragments, say how large that doubt is.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import linalg, sparse, special

from stemloop.bias.features import Floats
from stemloop.bias.priming import OFFSETS, site_scores
from stemloop.bias.transcriptome import Integers
from stemloop.formats.alphabet import Bases
from stemloop.runtime.jit import kernel

_PAIRS = len(OFFSETS) - 1  # of neighbouring bases around an end
_FIRST_OFFSET = OFFSETS[0]
_CONTRASTS = np.array([[1, -1, -1, 1], [1, -1, 1, -1], [1, 1, -1, -1]]).T  # [base, contrast]
_SETS_AT_ONCE = 4000
_SETS_FOR_HESSIAN = 25_000  # at least, where there are so many
_FREE_PRECISION = 0.1  # of the prior on a free column, which only keeps it finite
_FIRST_PRECISION, _LARGEST_PRECISION = 400.0, 1e8
_STRICTNESS = 2
_MOST_STEPS = 15


@cache
def _priming_basis(ends: int) -> tuple[sparse.csr_array, Integers]:
    """[indicator, term], and each term's group: the three terms of a base, or the nine of two neighbours together."""
    first, second, both = np.repeat(_CONTRASTS, 4, 0), np.tile(_CONTRASTS, (4, 1)), np.kron(_CONTRASTS, _CONTRASTS)
    each = sparse.eye_array(_PAIRS, format="csc")
    of_end = sparse.hstack([sparse.kron(each, first), sparse.kron(each[:, -1:], second), sparse.kron(each, both)])
    sizes = ([3] * len(OFFSETS) + [9] * _PAIRS) * ends
    return sparse.csr_array(sparse.kron(np.eye(ends), of_end)), np.repeat(np.arange(len(sizes)), sizes)


@kernel
def _add_indicators(strands: Bases, sites: Integers, residuals: Floats, scores: Floats) -> None:
    for number in range(len(sites)):
        row = scores[number]
        for member in range(sites.shape[1]):
            residual = residuals[number, member]
            for end in range(sites.shape[2]):
                around = strands[sites[number, member, end] + _FIRST_OFFSET :]
                for pair in range(_PAIRS):
                    row[np.uint64(16 * (end * _PAIRS + pair) + 4 * around[pair] + around[pair + 1])] += residual


@dataclass(frozen=True)
class Design:
    genes: Integers  # [set]
    columns: Floats  # [set, member, column]
    offsets: Floats  # [set, member]; minus infinity for a member that could not have been seen
    sites: Integers  # [set, member, end]; with no ends, priming has no terms
    strands: Bases

    @cached_property
    def basis(self) -> sparse.csr_array:
        """[column or indicator, term]"""
        parts = [sparse.eye_array(self.columns.shape[2]), _priming_basis(self.sites.shape[2])[0]]
        return sparse.block_diag(parts, format="csr")

    def preferences(self, coefficients: Floats) -> Floats:
        """[end, offset, pair of bases]"""
        return (self.basis @ coefficients)[self.columns.shape[2] :].reshape(-1, _PAIRS, 16)

    def scores(self, coefficients: Floats) -> Iterator[tuple[Integers, Floats]]:
        """Some sets' genes, and the gradient of each set's log likelihood, by column or indicator."""
        free = self.columns.shape[2]
        logits = self.offsets + self.columns @ coefficients[:free].astype(np.float32)
        if self.sites.size:
            logits += site_scores(self.strands, self.preferences(coefficients))[self.sites].sum(axis=2)
        residuals = (np.eye(1, logits.shape[1]) - special.softmax(logits, axis=1)).astype(np.float32)
        for start in range(0, len(logits), _SETS_AT_ONCE):
            some = slice(start, start + _SETS_AT_ONCE)
            scores = np.zeros((len(residuals[some]), self.basis.shape[0]), np.float32)
            scores[:, :free] = np.einsum("sm,smc->sc", residuals[some], self.columns[some])
            _add_indicators(self.strands, self.sites[some], residuals[some], scores[:, free:])
            yield self.genes[some], scores


def _by_gene(genes: Integers, values: Floats, count: int) -> Floats:
    return (
        sparse.csr_array((np.ones(len(genes), np.float32), (genes, np.arange(len(genes)))), (count, len(genes)))
        @ values
    )


def learnt_precisions(
    information: Floats, linear: Floats, groups: Integers, precisions: Floats, rounds: int, strictness: float
) -> Floats:
    """The prior's precisions by MacKay's updates, for a Gaussian likelihood. `groups` is of the last terms.

    A group stays only if its chi-square is `strictness` times what chance gives.
    """
    own = slice(len(precisions) - len(groups), None)
    for _ in range(rounds * (len(groups) > 0)):
        covariance = linalg.inv(information + np.diag(precisions), assume_a="pos")
        known = np.bincount(groups, 1 - (precisions * np.diag(covariance))[own])
        sizes = np.bincount(groups, (covariance @ linear)[own] ** 2)
        learnt = np.clip(strictness * (known + 1e-9) / (sizes + 1e-20), _FREE_PRECISION, _LARGEST_PRECISION)
        precisions = np.concatenate([precisions[: own.start], learnt[groups]])
    return precisions


@dataclass(frozen=True)
class Fit:
    design: Design
    coefficients: Floats
    information: Floats
    precisions: Floats  # of the prior
    dispersion: float  # how many times its variance a gene's gradient has, were its fragments independent

    @cached_property
    def covariance(self) -> Floats:
        """[term, free column], were fragments independent."""
        penalised = self.information + np.diag(self.dispersion * self.precisions)
        return linalg.solve(penalised, np.eye(len(penalised), self.design.columns.shape[2]), assume_a="pos")

    def influences(self, genes: int) -> tuple[Floats, Floats]:
        """[gene, free column]: how far the gene pulls the coefficient, and its share of the information on it."""
        directions, free = (self.design.basis @ self.covariance).astype(np.float32), self.covariance.shape[1]
        pulls, shares = np.zeros((2, genes, free))
        for owners, scores in self.design.scores(self.coefficients):
            projected = scores @ directions
            pulls += _by_gene(owners, projected, genes)
            shares += _by_gene(owners, projected**2, genes)
        return pulls, shares / np.diag(self.covariance[:free])


def _dispersion(gradients: Floats, sizes: Integers, information: Floats) -> float:
    shares = sizes / sizes.sum()
    spread = ((gradients - np.outer(shares, gradients.sum(axis=0))) ** 2).sum()
    return max(spread / max(np.trace(information) * (1 - shares @ shares), 1e-9), 1) if shares.max() < 1 else 1


def fit_sets(design: Design, start: Fit | None = None) -> Fit:
    """Newton's method, with the scores' outer product for the Hessian. That is renewed only after a large step."""
    basis, free, sizes = design.basis, design.columns.shape[2], np.bincount(design.genes)
    groups = _priming_basis(design.sites.shape[2])[1]
    precisions = np.repeat([_FREE_PRECISION, _FIRST_PRECISION], [free, len(groups)])
    coefficients, information, gain = np.zeros(len(precisions)), np.zeros(0), np.inf
    if start:
        coefficients, information, precisions, gain = start.coefficients, start.information, start.precisions, 0.0
    dispersion, stride = 1.0, max(len(design.genes) // _SETS_FOR_HESSIAN, 1)
    for _ in range(_MOST_STEPS):
        renews = gain > len(design.genes) / 100
        gradients, products = np.zeros((len(sizes), basis.shape[0])), np.zeros((basis.shape[0],) * 2)
        for genes, scores in design.scores(coefficients):
            gradients += _by_gene(genes, scores, len(sizes))
            if renews:
                some = scores[::stride].copy()
                products += stride * (some.T @ some)
        gradients = gradients @ basis
        information = basis.T @ products @ basis if renews else information
        dispersion = _dispersion(gradients[:, free:], sizes, information[free:, free:])
        linear = gradients.sum(axis=0) + information @ coefficients
        precisions = learnt_precisions(
            information / dispersion, linear / dispersion, groups, precisions, 3, _STRICTNESS
        )
        step = linalg.solve(information + np.diag(dispersion * precisions), linear, assume_a="pos") - coefficients
        coefficients, gain = coefficients + step, step @ information @ step
        if gain < 1:
            break
    return Fit(design, coefficients, information, precisions, dispersion)
