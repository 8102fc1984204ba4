"""Known structures, changed into what the network should learn from them."""

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, encode
from stemloop.formats.dotbracket import UNPAIRED, Constraint, PairTable
from stemloop.formats.records import Record
from stemloop.predictors.base import Ensemble, Query
from stemloop.predictors.loop.model import LoopModel
from stemloop.structure.decoders import gha
from stemloop.structure.pairs import formable_part

_SHORTEST_FREE_STRETCH = 10  # bases; shorter ones are the loops of the structure itself
_ARM_PHI = -0.3


def knowable_alone(record: Record) -> PairTable:
    """Its structure without the non-canonical pairs of a consensus label, which only relatives could reveal."""
    assert record.structure is not None
    bases = encode(record.sequence)
    return np.where(CAN_PAIR[bases, bases[record.structure]] | (record.style != "core"), record.structure, UNPAIRED)


def _free_stretches(structure: PairTable) -> NDArray[np.int64]:
    """[base]: the number of the long unpaired stretch that it lies in, or -1."""
    stretch, is_unpaired = np.cumsum(structure != UNPAIRED), structure == UNPAIRED
    return np.where(is_unpaired & (np.bincount(stretch, is_unpaired)[stretch] >= _SHORTEST_FREE_STRETCH), stretch, -1)


def _folded_around(sequence: str, structure: PairTable, model: LoopModel, seed: int) -> Ensemble:
    forced, is_free = formable_part(encode(sequence), structure), structure == UNPAIRED
    may_pair = is_free | (forced != UNPAIRED)
    # The known bases may stay unpaired, since the loop model cannot form every helix that a label has.
    return model.predict(Query(sequence, None, Constraint(forced, may_pair, may_pair, np.ones_like(is_free))), 1, seed)


def with_arms(record: Record, model: LoopModel) -> PairTable:
    """With the likely hairpins of its long unpaired stretches. Curators leave out those that vary, as in tRNA."""
    assert record.structure is not None
    stretch = _free_stretches(record.structure)
    if stretch.max() < 0:
        return record.structure
    pairs = _folded_around(record.sequence, record.structure, model, 0).pairs
    arms = pairs.select((stretch[pairs.i] >= 0) & (stretch[pairs.i] == stretch[pairs.j]))
    return np.maximum(record.structure, formable_part(encode(record.sequence), gha(arms, _ARM_PHI)))


def completed(record: Record, model: LoopModel, seed: int) -> PairTable:
    """A consensus, with one draw of the pairs that lengthen its helices or join its long unpaired stretches.

    A draw is as unsure as the model is, so the network learns no more confidence in these pairs than that.
    """
    structure = knowable_alone(record)
    is_long = _free_stretches(structure) >= 0
    drawn = _folded_around(record.sequence, structure, model, seed).samples[0]
    new = [(i, j) for i, j in enumerate(drawn.tolist()) if j > i and structure[i] == UNPAIRED]
    for i, j in [*new, *reversed(new)]:  # inward, then outward
        stacks = structure[i + 1] == j - 1 or (i > 0 and structure[i - 1] == j + 1)
        if stacks or (is_long[i] and is_long[j]):
            structure[[i, j]] = j, i
    return structure
