"""Pairs for the bases that a family's consensus leaves free.

A consensus holds only the pairs that all of a family share, so its unpaired columns do not say that a base is unpaired
in one member. The network takes them so all the same. Where no profile of complete structures fits, the loop model
therefore folds the RNA again with the family's pairs fixed, and its pairs fill the long stretches that are left.
"""

from dataclasses import replace

import numpy as np

from stemloop.formats.dotbracket import UNPAIRED, Constraint
from stemloop.predictors.base import Query
from stemloop.predictors.loop.model import LoopModel
from stemloop.predictors.tvae.candidates import Candidates, PairFeature, SupportFeature
from stemloop.structure.decoders import gha
from stemloop.structure.pairs import formable_part
from stemloop.structure.probabilities import PairProbabilities

_COMPLETE_PROFILE_FITS = 0.7  # of the best profile's score
_SHORTEST_FREE_STRETCH = 12  # bases; shorter ones are the loops of the consensus itself


def rests_on_consensus(candidates: Candidates) -> bool:
    support = candidates.support
    return bool(
        support[SupportFeature.COMPLETE_SCORE_PER_BASE]
        < _COMPLETE_PROFILE_FITS * support[SupportFeature.SCORE_PER_BASE]
    )


def completed(pairs: PairProbabilities, candidates: Candidates, query: Query, model: LoopModel) -> PairProbabilities:
    """`pairs` are the candidates', in their order, and so is the result."""
    is_familys = candidates.of_pairs[:, PairFeature.BEST_HITS_SHARE] > 0
    sure = gha(pairs.select(is_familys), 0.0)
    run = np.cumsum(sure != UNPAIRED)
    is_free = (sure == UNPAIRED) & (np.bincount(run)[run] > _SHORTEST_FREE_STRETCH)
    if not is_free.any():
        return pairs
    forced = formable_part(candidates.bases, sure)
    given = query.constraint or Constraint.free(pairs.length)
    places = np.arange(pairs.length)
    may_open = (is_free & given.may_open) | (forced > places)
    may_close = (is_free & given.may_close) | ((forced != UNPAIRED) & (forced < places))
    # The family's bases may stay unpaired, since the loop model cannot form every helix that a consensus has.
    constraint = Constraint(forced, may_open, may_close, np.ones(pairs.length, np.bool_))
    filled = model.predict(replace(query, constraint=constraint), 0, 0).pairs
    dense = np.zeros((pairs.length, pairs.length), np.float32)
    dense[filled.i, filled.j] = filled.p
    is_filled = is_free[pairs.i] & is_free[pairs.j] & ~is_familys
    return replace(pairs, p=np.where(is_filled, dense[pairs.i, pairs.j], pairs.p)).capped()
