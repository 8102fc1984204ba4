"""Exact identity between RNAs, for every pair.

Identity is twice the longest common subsequence over the sum of the lengths. It is never below Levenshtein
similarity, so a set that is clean by this measure is clean by that one too.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from stemloop.datasets.words import Joined, word_vectors
from stemloop.formats.alphabet import encode
from stemloop.runtime.parallel import batches

_CELLS_PER_BLOCK = 20_000_000  # bounds the memory of a matrix of identities
_SHORTLISTED = 8  # known sequences aligned to each query in `close_neighbours`
_ROUNDING = 1e-6  # keeps a pair that lies exactly at the cutoff


def _identities(these: Sequence[str], those: Sequence[str], threads: int, cutoff: float = 0) -> NDArray[np.float32]:
    return cdist(
        these, those, scorer=Indel.normalized_similarity, score_cutoff=cutoff, dtype=np.float32, workers=threads
    )


def similar_pairs(sequences: Sequence[str], identity: float, threads: int) -> NDArray[np.int64]:
    """[2, pair]: every two sequences at or above the identity."""
    order = np.argsort([len(sequence) for sequence in sequences], kind="stable")
    ordered = [sequences[k] for k in order]
    lengths = np.array([len(sequence) for sequence in ordered])
    rows = min(_CELLS_PER_BLOCK // max(len(order), 1) + 1, 500)
    pairs = [np.zeros((2, 0), np.int64)]
    for start in range(0, len(ordered), rows):
        block = ordered[start : start + rows]
        # A much longer sequence cannot reach the identity, even if it holds the whole of a shorter one.
        stop = np.searchsorted(lengths, len(block[-1]) * (2 / identity - 1) + 1, side="right")
        found = np.array(np.nonzero(_identities(block, ordered[start:stop], threads, identity - _ROUNDING))) + start
        pairs.append(order[found[:, found[0] < found[1]]])
    return np.concatenate(pairs, axis=1)


def nearest_neighbours(
    queries: Sequence[str], known: Sequence[str], threads: int
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """For each query, the most similar known sequence and its identity."""
    nearest = np.zeros(len(queries), np.int64)
    identities = np.zeros(len(queries))
    rows = _CELLS_PER_BLOCK // max(len(known), 1) + 1
    for start in range(0, len(queries) if known else 0, rows):
        block = _identities(queries[start : start + rows], known, threads)
        nearest[start : start + rows] = block.argmax(axis=1)
        identities[start : start + rows] = block.max(axis=1)
    return nearest, identities.round(6)


def close_neighbours(queries: Sequence[str], known: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """`nearest_neighbours` among the few that share the most words with a query, in nearly linear time.

    It finds near copies, which is what leaks; a distant nearest neighbour may be missed.
    """
    sequences = [encode(sequence) for sequence in (*queries, *known)]
    k = 7 if np.median([*map(len, sequences)]) < 300 else 11
    words = word_vectors(Joined.of(sequences), range(k))
    of_known = words[len(queries) :].T.tocsr()
    nearest = np.zeros(len(queries), np.int64)
    identities = np.zeros(len(queries))
    for rows in batches(range(len(queries)), lambda _: len(known), _CELLS_PER_BLOCK):
        for row, shared in zip(rows, (words[rows] @ of_known).toarray(), strict=True):
            few = np.argpartition(-shared, min(_SHORTLISTED, len(known) - 1))[:_SHORTLISTED]
            (found,) = _identities([queries[row]], [known[other] for other in few], 1)
            nearest[row] = few[found.argmax()]
            identities[row] = found.max()
    return nearest, identities.round(6)
