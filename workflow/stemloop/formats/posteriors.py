"""CONTRAfold's posteriors: one line a base, as `i BASE j:p j:p ...`, counted from 1."""

import re
from collections.abc import Iterable

from stemloop.formats.alphabet import clean_sequence
from stemloop.runtime.errors import InputError

_LINE = re.compile(r"\s*(\d+)\s+([A-Za-z])((?:\s+\d+:[\d.]+(?:[eE][-+]?\d+)?)*)\s*")


def read_posteriors(lines: Iterable[str]) -> tuple[str, dict[tuple[int, int], float]]:
    """The sequence, and the probability of each pair (i < j, counted from 0)."""
    bases = list[str]()
    pairs = {}
    for line in filter(str.strip, lines):
        if not (match := _LINE.fullmatch(line)) or int(match[1]) != len(bases) + 1:
            raise InputError(f"the line for base {len(bases) + 1} is not of the form `{len(bases) + 1} G 17:0.93`")
        for partner, _, probability in (entry.partition(":") for entry in match[3].split()):
            first, last = sorted((len(bases), int(partner) - 1))
            pairs[first, last] = min(float(probability), 1.0)
        bases.append(match[2])
    if any(not 0 <= i < j < len(bases) for i, j in pairs):
        raise InputError("a base's partner is itself, or lies outside the sequence")
    return clean_sequence("".join(bases)), pairs
