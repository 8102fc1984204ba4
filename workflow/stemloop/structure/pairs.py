"""Pair tables: nested subsets, pseudoknot layers and dot-bracket text."""

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import CAN_PAIR, Bases
from stemloop.formats.dotbracket import CLOSING, OPENING, UNPAIRED, PairTable
from stemloop.runtime.errors import InputError
from stemloop.runtime.jit import kernel

MIN_SPAN = 4  # a hairpin holds three bases or more

_OPENING = np.frombuffer(OPENING.encode(), np.uint8)
_CLOSING = np.frombuffer(CLOSING.encode(), np.uint8)
_DOT = ord(".")


@kernel
def _best_in_stretch(
    start: int, stop: int, first: NDArray, i: NDArray, value: NDArray, best: NDArray, choice: NDArray
) -> float:
    """Best total of side-by-side pairs in [start, stop). `choice[x]` is the pair that ends at x in it, or -1."""
    best[start] = 0.0
    for end in range(start, stop):
        best[end + 1] = best[end]
        choice[end] = -1
        for k in range(first[end], first[end + 1]):
            if i[k] >= start and best[i[k]] + value[k] > best[end + 1]:
                best[end + 1] = best[i[k]] + value[k]
                choice[end] = k
    return best[stop]


@kernel
def best_nested(length: int, i: NDArray[np.int32], j: NDArray[np.int32], gain: NDArray[np.float64]) -> PairTable:
    """[base]: the partners with the largest total gain, of pairs that neither cross nor share a base.

    `i`, `j` and `gain` are [pair], with i < j. Memory is linear, and time is the summed span of the pairs, so a whole
    long RNA can be decoded at once.
    """
    first = np.zeros(length + 1, np.int64)
    for end in j:
        first[end + 1] += 1
    first = np.cumsum(first)
    free_slot = first.copy()
    opening = np.empty_like(i)
    value = np.empty_like(gain)
    for k in range(len(i)):
        opening[free_slot[j[k]]] = i[k]
        value[free_slot[j[k]]] = gain[k]
        free_slot[j[k]] += 1

    best = np.zeros(length + 1)
    choice = np.empty(length, np.int64)
    for end in range(length):
        for k in range(first[end], first[end + 1]):
            value[k] += _best_in_stretch(np.int64(opening[k] + 1), end, first, opening, value, best, choice)

    partners = np.full(length, UNPAIRED, np.int32)
    stretches = [(np.int64(0), np.int64(length))]
    while stretches:
        start, stop = stretches.pop()
        _best_in_stretch(start, stop, first, opening, value, best, choice)
        end = stop - 1
        while end > start:
            if choice[end] >= 0:
                partner = np.int64(opening[choice[end]])
                partners[partner], partners[end] = end, partner
                stretches.append((partner + 1, end))
                end = partner
            end -= 1
    return partners


@kernel
def _is_nested(partners: PairTable) -> bool:
    """Whether no two pairs cross."""
    waiting = np.empty(len(partners), np.int32)
    depth = 0
    for position, partner in enumerate(partners):
        if partner > position:
            waiting[depth] = position
            depth += 1
        elif partner != UNPAIRED:
            depth -= 1
            if waiting[depth] != partner:
                return False
    return True


@kernel
def nested_part(partners: PairTable) -> PairTable:
    """The largest set of a structure's pairs that has no pseudoknot."""
    if _is_nested(partners):
        return partners
    i = np.nonzero(partners > np.arange(len(partners)))[0].astype(np.int32)
    return best_nested(len(partners), i, partners[i], np.ones(len(i)))


def formable_part(bases: Bases, structure: PairTable) -> PairTable:
    """The structure without the pairs that a nested, canonical model cannot form."""
    wide_enough = np.abs(structure - np.arange(len(bases))) >= MIN_SPAN
    return nested_part(np.where(CAN_PAIR[bases, bases[structure]] & wide_enough, structure, UNPAIRED).astype(np.int32))


@kernel
def _write_brackets(structures: NDArray[np.int32], text: NDArray[np.uint8]) -> bool:
    """Write `structures` into `text`, both [row, base]. False if one has more layers than there are brackets."""
    for row in range(len(structures)):
        remaining = structures[row].copy()
        left = 0
        for layer in range(len(_OPENING)):
            nested = nested_part(remaining)
            left = 0
            for position, partner in enumerate(nested):
                if partner != UNPAIRED:
                    text[row, position] = _OPENING[layer] if partner > position else _CLOSING[layer]
                    remaining[position] = UNPAIRED
                left += remaining[position] != UNPAIRED
            if not left:
                break
        if left:
            return False
    return True


def to_dotbrackets(structures: NDArray[np.int32]) -> list[str]:
    """Dot-bracket text for each row. Round brackets hold the largest nested set, and further kinds the pseudoknots."""
    text = np.full(structures.shape, _DOT, np.uint8)
    if not _write_brackets(structures, text):
        raise InputError(f"the structure has more than the {len(OPENING)} pseudoknot layers that brackets can write")
    return [row.tobytes().decode() for row in text]


def to_dotbracket(structure: PairTable) -> str:
    return to_dotbrackets(structure[None])[0]
