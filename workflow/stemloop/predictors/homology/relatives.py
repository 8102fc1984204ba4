"""Which known structures are related, and the family of those that name none."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from stemloop.formats.alphabet import encode
from stemloop.formats.records import Record
from stemloop.predictors.homology.alignment import align, columns_of, states_of

_LONGEST_ALIGNED = 800  # bases; aligning longer RNAs is slow, so those of two named families are taken as unrelated
_NEIGHBOURS = 30  # the most similar RNAs, which alone can be relatives
_BLOCK = 200  # RNAs compared at once, which bounds the matrix of identities
_LENGTH_RATIO = 1.35  # RNAs longer or shorter than a block's by more than this factor are not compared
# About one in a hundred of an RNA's nearest neighbours from other Rfam families aligns better than this line.
_CHANCE_SCORE = 58
_CHANCE_SCORE_PER_BASE = 0.55


@dataclass(frozen=True)
class Relatives:
    """An RNA's relatives, closest first."""

    others: NDArray[np.int64]
    similarity: NDArray[np.float32]  # identity of sequence and structure together


def annotated_text(record: Record) -> str:
    """One letter for each base with its state, so that identity compares sequence and structure at once."""
    opens, closes = states_of(record.structure)
    return (65 + encode(record.sequence) + 5 * opens + 10 * closes).astype(np.uint8).tobytes().decode()


def _aligns_well(centre: Record, others: Sequence[Record]) -> NDArray[np.bool_]:
    assert centre.structure is not None
    columns = columns_of(encode(centre.sequence), centre.structure)
    length = len(centre.sequence)
    scores = [align(encode(other.sequence), states_of(other.structure), columns, 0, length)[0] for other in others]
    return np.array(scores) >= _CHANCE_SCORE + _CHANCE_SCORE_PER_BASE * length


def find_relatives(records: Sequence[Record], threads: int) -> list[Relatives]:
    """Of each RNA's nearest neighbours, those of its family, and those that align too well for chance."""
    order = np.argsort([len(record.sequence) for record in records], kind="stable")
    texts = [annotated_text(records[k]) for k in order]
    lengths = np.array([len(text) for text in texts])

    def relatives_of(number: int, low: int, row: NDArray[np.float32]) -> Relatives:
        nearest = np.argpartition(-row, min(_NEIGHBOURS, len(row) - 1))[: _NEIGHBOURS + 1]
        nearest = nearest[np.lexsort((nearest, -row[nearest]))]
        nearest = nearest[order[low + nearest] != number]
        others, record = order[low + nearest], records[number]
        is_named = np.array([bool(record.family and records[k].family) for k in others], np.bool_)
        is_relative = is_named & np.array([records[k].family == record.family for k in others], np.bool_)
        is_open = ~is_named if len(record.sequence) > _LONGEST_ALIGNED else ~is_relative
        is_relative[is_open] = _aligns_well(record, [records[k] for k in others[is_open]])
        return Relatives(others[is_relative], row[nearest[is_relative]])

    found: dict[int, Relatives] = {}
    with ThreadPoolExecutor(threads) as pool:  # the alignments run without the interpreter's lock
        for start in range(0, len(texts), _BLOCK):
            block, numbers = texts[start : start + _BLOCK], order[start : start + _BLOCK].tolist()
            low, high = np.searchsorted(lengths, [len(block[0]) / _LENGTH_RATIO, len(block[-1]) * _LENGTH_RATIO + 1])
            rows = cdist(block, texts[low:high], scorer=Indel.normalized_similarity, dtype=np.float32, workers=threads)
            found.update(zip(numbers, pool.map(relatives_of, numbers, repeat(low), rows), strict=True))
    return [found[number] for number in range(len(records))]


def assign_families(records: Sequence[Record], relatives: Sequence[Relatives]) -> list[str]:
    """Each RNA's own family, else the commonest among its closest relatives, else a new one shared with them."""
    families = [record.family for record in records]
    for _ in range(3):  # a name spreads through relatives that have just got theirs
        known = list(families)
        for number, kin in enumerate(relatives):
            if not known[number] and (votes := Counter([known[k] for k in kin.others if known[k]][:5])):
                families[number] = votes.most_common(1)[0][0]
    for number in range(len(records)):
        name = f"like {records[number].id}"
        pending = [number]
        while pending:
            if not families[member := pending.pop()]:
                families[member] = name
                pending += relatives[member].others.tolist()
    return families
