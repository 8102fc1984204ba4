"""Which members of a set inform the others, and which are not related to it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

MOST_REPRESENTATIVES = 24
_MOST_CANDIDATES = 400
# Few unrelated RNAs score above this line, and few members below it with every other member.
_LEAST_LOG_ODDS = 3.0
_CHANCE_LOG_ODDS_PER_BASE = 0.02
_NEAR_COPY = 0.85  # identity from which two members start to share their weight
_LEAST_WEIGHT = 0.02


def identities(first: Sequence[str], second: Sequence[str]) -> NDArray[np.float32]:
    """[first, second], by the longest common subsequence. Unrelated RNAs have about 0.6."""
    return cdist(first, second, scorer=Indel.normalized_similarity, dtype=np.float32)


def representatives(sequences: Sequence[str], wanted: Sequence[bool]) -> list[int]:
    """A few that are, together, close to all. The `wanted` ones come first, in up to half of the places."""
    if len(sequences) <= MOST_REPRESENTATIVES:
        return list(range(len(sequences)))
    chosen = np.flatnonzero(wanted)[: MOST_REPRESENTATIVES // 2].tolist()
    candidates = np.union1d(np.linspace(0, len(sequences) - 1, _MOST_CANDIDATES).astype(int), chosen).astype(int)
    texts = [sequences[number] for number in candidates]
    identity = identities(texts, texts)
    np.fill_diagonal(identity, 0)  # so that an unrelated RNA, which is close only to itself, is not chosen
    is_chosen = np.isin(candidates, chosen)
    while is_chosen.sum() < MOST_REPRESENTATIVES:
        closest = identity[is_chosen].max(axis=0, initial=0)
        gains = np.maximum(identity - closest, 0)[:, ~is_chosen].sum(axis=1)
        is_chosen[np.where(is_chosen, -1, gains).argmax()] = True
    return candidates[is_chosen].tolist()


def relatedness(log_odds: float, length: int) -> float:
    """From 0 to 1. `length` is that of the shorter RNA; at 0.5, they are taken as related."""
    excess = log_odds - _LEAST_LOG_ODDS - _CHANCE_LOG_ODDS_PER_BASE * length
    return float(0.5 + 0.5 * np.tanh(excess / 4))


def largest_family(is_related: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """[member]: the largest group that chains of relatives join; of equals, the first."""
    reach = is_related | np.eye(len(is_related), dtype=np.bool_)
    for _ in range(len(reach).bit_length()):
        reach = reach @ reach
    return reach[reach.sum(axis=1).argmax()]


def novelty(identity: NDArray[np.float32], among_relatives: NDArray[np.float32]) -> NDArray[np.float32]:
    """[member, relative]: a relative says more the less it is like the member, and like the other relatives."""
    copies = np.clip((among_relatives - _NEAR_COPY) / (1 - _NEAR_COPY), 0, 1).sum(axis=1)
    return np.maximum(1 - identity, _LEAST_WEIGHT) / copies
