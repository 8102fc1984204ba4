"""From placed fragments to a sample's model, its corrected abundances, and what each gene says of each cause.

Isoforms' abundances shape the coverage that the model learns from, and the model changes those abundances. So the two
are fitted in turn.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from stemloop.bias.abundance import Assignment
from stemloop.bias.conditional_logit import Design, Fit, fit_sets, learnt_precisions
from stemloop.bias.curves import SLOPES, CurveBasis, typical_gaps
from stemloop.bias.estimates import decile_gap
from stemloop.bias.features import Floats
from stemloop.bias.fragment_model import FragmentModel
from stemloop.bias.gene_coverage import gene_unevenness
from stemloop.bias.matched_sets import MatchedSets, matched_sets
from stemloop.bias.placement import Placed
from stemloop.bias.priming import far_end_weights, site_scores
from stemloop.bias.transcriptome import Transcriptome

EFFECT_COLUMNS = ["gene", "term", "effect", "weight"]
_FEWEST_SETS = 200
_TURNS = 3
_STRICTNESS = 5  # genes differ more than the fragments of one, so a curve that is noise does much harm
_EM_ROUNDS_IN_TURN, _EM_ROUNDS = 60, 500


class Quantified(NamedTuple):
    model: FragmentModel
    assignment: Assignment
    effects: pd.DataFrame  # by gene and term: a log fold, or for `any` a variance; and its weight


def _offsets(placed: Placed, sets: MatchedSets, density: Floats, model: FragmentModel) -> Floats:
    if sets.holders is not None:
        expected = (sets.holders @ (density[placed.sharing.transcripts] + 1e-9)).reshape(len(sets.genes), -1)
    else:  # the end that was not read is taken to prime as the one that was
        weights = np.exp(site_scores(placed.rnas.strands, model.preferences)).reshape(2, -1)
        expected = (placed.exposure(density) * far_end_weights(weights, placed.lengths).ravel())[sets.sites[..., 0]]
    with np.errstate(divide="ignore"):
        return np.log(expected)


def _shrunk(fit: Fit, pulls: Floats, shares: Floats) -> Floats:
    """The curves' coefficients, each drawn towards 0 as far as the genes disagree on it."""
    free, genes = pulls.shape[1], shares[:, 0].sum() ** 2 / (shares[:, 0] ** 2).sum()
    if genes <= 2:
        return np.zeros(free)
    covariance = fit.covariance[:free]
    between_genes = (pulls**2 / np.maximum(1 - shares, 0.1)).sum(axis=0) * genes / (genes - 2)
    inflation = np.sqrt(np.maximum(between_genes / np.diag(covariance), fit.dispersion))
    information = np.linalg.inv(covariance * np.outer(inflation, inflation))
    linear = information @ fit.coefficients[:free]
    precisions = learnt_precisions(information, linear, np.arange(free), np.ones(free), 50, _STRICTNESS)
    return np.linalg.solve(information + np.diag(precisions), linear)


def _effects(fit: Fit, genes: list[str], terms: dict[str, tuple[int, float]]) -> list[pd.DataFrame]:
    """`terms` gives each one's column, and the factor that makes a log fold of its coefficient."""
    pulls, shares = fit.influences(len(genes))
    own = fit.coefficients[: pulls.shape[1]] + pulls / np.maximum(shares, 1e-12)
    return [
        pd.DataFrame({"gene": genes, "term": term, "effect": scale * own[:, column], "weight": shares[:, column]})
        for term, (column, scale) in terms.items()
    ]


def _priming_fit(design: Design) -> Fit | None:
    """The slope on a priming score that was learnt from the other half of the starts."""
    is_odd = design.sites[:, 0, 0] % 2 == 1
    if is_odd.all() or not is_odd.any():
        return None
    learnt, tested = (
        Design(design.genes[own], design.columns[own], design.offsets[own], design.sites[own], design.strands)
        for own in (is_odd, ~is_odd)
    )
    scores = site_scores(design.strands, learnt.preferences(fit_sets(learnt).coefficients))[tested.sites]
    column = scores.sum(axis=2, keepdims=True) / max(decile_gap(scores[:, 1:]), 1e-30)
    return fit_sets(replace(tested, columns=np.dstack([column, tested.columns]), sites=tested.sites[..., :0]))


def quantify(placed: Placed, reference: Transcriptome, by_salmon: Assignment, seed: int) -> Quantified:
    model, sets = FragmentModel(placed.lengths), matched_sets(placed, by_salmon.density, np.random.default_rng(seed))
    if sets is None or len(sets.genes) < _FEWEST_SETS:
        return Quantified(model, by_salmon, pd.DataFrame(columns=EFFECT_COLUMNS))
    basis = CurveBasis.of(sets.causes[..., 1:], typical_gaps(reference, placed.lengths))
    columns, density, fit = basis.columns(sets.causes), by_salmon.density, None
    for turn in range(_TURNS):
        if turn:
            density = by_salmon.reassigned(
                model.bias(reference, placed.sharing.transcripts), _EM_ROUNDS_IN_TURN
            ).density
        design = Design(sets.genes, columns, _offsets(placed, sets, density, model), sets.sites, placed.rnas.strands)
        fit = fit_sets(design, fit)
        curves = basis.curves(_shrunk(fit, *fit.influences(len(placed.genes))))
        model = FragmentModel(placed.lengths, design.preferences(fit.coefficients), curves)
    assert fit is not None
    assignment = by_salmon.reassigned(model.bias(reference, np.arange(len(reference.lengths))), _EM_ROUNDS)

    # A bend is the middle's fold over the 10th and 90th percentiles, which lie half a unit to each side.
    terms = {factor: (column, 1.0) for factor, column in SLOPES.items()}
    terms |= {f"{factor}_bend": (column + 1, -0.25) for factor, column in SLOPES.items()}
    effects = [gene_unevenness(placed, assignment.density), *_effects(fit, placed.genes, terms)]
    if priming := _priming_fit(fit.design):
        effects += _effects(priming, placed.genes, {"hexamer": (0, 1.0)})
    return Quantified(model, assignment, pd.concat(effects).query("weight > 0"))
