"""Pair probabilities of a sequence in which an unknown base may be any of the four, as a masked one may."""

import warnings

import numpy as np

from stemloop.formats.alphabet import CAN_PAIR, UNKNOWN, Bases
from stemloop.structure.loop_terms import CONTEXT, tables
from stemloop.structure.partition import BaseWeights, Floats, inside, pair_probabilities
from stemloop.structure.probabilities import PairProbabilities

_SMALLEST = 1e-3
_CHANCE_TO_FIT = 0.4  # that a random base can pair with a given one
_CAN_PAIR = CAN_PAIR | (np.maximum.outer(np.arange(5), np.arange(5)) == UNKNOWN)


def wildcard_weights(scores: Floats) -> Floats:
    """The loop model's weights, where an unknown base has the mean of those of the bases that could stand there."""
    weights = np.exp(scores, dtype=np.float64)
    for name, table in tables(weights).items():
        if table.ndim < len(CONTEXT):
            continue
        first = int(name == "small_loop")
        letters = np.indices(table.shape)[first:]
        if name != "tetraloop":
            table[~CAN_PAIR[letters[0], letters[2]]] = np.nan
        if name == "small_loop":
            table[~CAN_PAIR[letters[4], letters[5]]] = np.nan
        for axis in range(first, table.ndim):
            by_letter = np.moveaxis(table, axis, 0)
            with warnings.catch_warnings(action="ignore"):  # no letter mends a mismatch of two others
                by_letter[UNKNOWN] = np.nanmean(by_letter[:UNKNOWN], axis=0)
    return np.nan_to_num(weights)


def wildcard_pairs(bases: Bases, weights: Floats) -> PairProbabilities:
    """`weights` are from `wildcard_weights`. A repeat whose sums overflow has no pairs."""
    bases = np.minimum(bases, UNKNOWN).astype(np.uint8)
    pairing = np.where(bases == UNKNOWN, _CHANCE_TO_FIT, 1.0)
    free = BaseWeights(pairing, pairing, np.ones(len(bases)), np.zeros(len(bases), np.int32), can_pair=_CAN_PAIR)
    found = pair_probabilities(bases, free, weights, inside(bases, free, weights), _SMALLEST)
    pairs = PairProbabilities(len(bases), *found)
    return pairs.select(np.full(len(pairs.p), np.isfinite(pairs.p).all()))
