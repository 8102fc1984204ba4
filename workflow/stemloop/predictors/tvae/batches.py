"""Candidates of one or more RNAs as the network's input."""

from collections.abc import Sequence

import numpy as np

from stemloop.formats.model_file import Tensors
from stemloop.models.settings import EMPTY_PLACE, LETTER_FEATURES
from stemloop.predictors.tvae.candidates import Candidates
from stemloop.predictors.tvae.features import BASE_FEATURES, PAIR_FEATURES, SUPPORT_FEATURES, PairFeature

_GAP = 2  # empty places after each RNA of a batch
_RNA_FEATURES = SUPPORT_FEATURES + 1  # the last is its style
FEATURES = BASE_FEATURES, PAIR_FEATURES, _RNA_FEATURES


def with_every_feature(weights: Tensors) -> Tensors:
    """A network from before the last features were added gives those no weight. Those of the RNA follow them."""
    widened = dict(weights)
    for name, inputs in (("bases", LETTER_FEATURES + BASE_FEATURES), ("pairs", PAIR_FEATURES)):
        matrix = weights[key := f"embed_{name}.0.weight"]
        known = matrix.shape[1] - _RNA_FEATURES
        widened[key] = np.insert(matrix, [known] * (inputs - known), 0, axis=1)
    return widened


def batch_arrays(rnas: Sequence[Candidates], is_complete: Sequence[bool]) -> list[np.ndarray]:
    """What `Batch.of` takes."""
    lengths = np.array([len(rna.bases) for rna in rnas])
    starts, owner = np.cumsum([0, *(lengths + _GAP)]), np.repeat(np.arange(len(rnas)), lengths + _GAP)
    position = np.arange(starts[-1]) - starts[owner]
    is_base = position < lengths[owner]
    bases, of_bases = np.full(starts[-1], EMPTY_PLACE), np.zeros((starts[-1], rnas[0].of_bases.shape[1]), np.float32)
    bases[is_base], of_bases[is_base] = (
        np.concatenate([rna.bases for rna in rnas]),
        np.concatenate([rna.of_bases for rna in rnas]),
    )
    shift = np.repeat(starts[:-1], [len(rna.i) for rna in rnas])
    i, j = np.concatenate([rna.i for rna in rnas]) + shift, np.concatenate([rna.j for rna in rnas]) + shift
    keys = np.append(i * starts[-1] + j, np.iinfo(np.int64).max)

    def neighbour(step: int) -> np.ndarray:
        wanted = keys[:-1] + step * (starts[-1] - 1)
        found = np.searchsorted(keys, wanted)
        return np.where(keys[found] == wanted, found, len(i))

    of_pairs = np.concatenate([rna.of_pairs for rna in rnas], dtype=np.float32)
    of_rnas = np.column_stack([[rna.support for rna in rnas], is_complete]).astype(np.float32)
    graph = (owner, np.where(is_base, position, -1), lengths, i, j, neighbour(1), neighbour(-1))
    return [*graph, bases, of_bases, of_pairs, of_rnas, 4 * of_pairs[:, PairFeature.LOOP_LOG_PROBABILITY] - 3]
