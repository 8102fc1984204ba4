"""Dot-bracket and WUSS notation, and hard constraints written in it."""

import re
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from stemloop.runtime.errors import InputError

PairTable = NDArray[np.int32]  # each base's partner, counted from 0, or UNPAIRED

UNPAIRED = -1
OPENING = "([{<" + ascii_uppercase
CLOSING = ")]}>" + ascii_lowercase
_OPENER_OF = dict(zip(CLOSING, OPENING, strict=True))
_PAIRED_SYMBOL = re.compile(r"[^.,:_~+\-]")  # ViennaRNA marks the Gs of a quadruplex with +


def unpaired_table(length: int) -> PairTable:
    return np.full(length, UNPAIRED, np.int32)


def parse_structure(text: str) -> PairTable:
    """[base]: each one's partner, counted from 0, or UNPAIRED. Pairs of different kinds of bracket may cross."""
    partners = [UNPAIRED] * len(text)
    waiting: dict[str, list[int]] = {}
    for match in _PAIRED_SYMBOL.finditer(text):
        symbol = match[0]
        position = match.start()
        if symbol in _OPENER_OF:
            if not waiting.get(_OPENER_OF[symbol]):
                raise InputError(f"unbalanced brackets: {symbol!r} at position {position + 1} closes nothing")
            partner = waiting[_OPENER_OF[symbol]].pop()
            partners[position], partners[partner] = partner, position
        elif symbol in OPENING:
            waiting.setdefault(symbol, []).append(position)
        else:
            raise InputError(f"{symbol!r} at position {position + 1} of the structure is not dot-bracket notation")
    for symbol, positions in waiting.items():
        if positions:
            raise InputError(f"unbalanced brackets: {symbol!r} at position {positions[-1] + 1} is never closed")
    return np.array(partners, np.int32)


def restrict(partners: PairTable, kept: NDArray[np.bool_]) -> PairTable:
    """The table over the kept positions alone. A base whose partner is not kept becomes unpaired."""
    renumbered = np.append(np.where(kept, np.cumsum(kept) - 1, UNPAIRED), UNPAIRED)
    return renumbered[partners[kept]].astype(np.int32)


@dataclass(frozen=True)
class Constraint:
    """What each base may do. The notation is ViennaRNA's, with `[]` and `{}` for forced pseudoknots."""

    forced: PairTable
    may_open: NDArray[np.bool_]
    may_close: NDArray[np.bool_]
    may_stay_unpaired: NDArray[np.bool_]

    @classmethod
    def parse(cls, text: str) -> "Constraint":
        if foreign := re.search(r"[^.xX|<>()\[\]{}]", text):
            raise InputError(
                f"{foreign[0]!r} at position {foreign.start() + 1} is not a constraint (. x | < > or brackets)"
            )
        symbols = np.array(list(text.lower()))
        return cls(
            forced=parse_structure(re.sub(r"[xX|<>]", ".", text)),
            may_open=~np.isin(symbols, list("x>)]}")),
            may_close=~np.isin(symbols, list("x<([{")),
            may_stay_unpaired=np.isin(symbols, list(".x")),
        )

    def window(self, start: int, stop: int) -> "Constraint":
        """The constraint on a stretch, where a base whose forced partner lies outside pairs with nothing."""
        forced = self.forced[start:stop]
        part = slice(start, stop)
        shifted = Constraint(forced - start, self.may_open[part], self.may_close[part], self.may_stay_unpaired[part])
        return shifted.keep_forced((start <= forced) & (forced < stop), had_partner=forced != UNPAIRED)

    @classmethod
    def free(cls, length: int) -> "Constraint":
        return cls(unpaired_table(length), *np.ones((3, length), np.bool_))

    def select(self, kept: NDArray[np.bool_], unpaired: NDArray[np.bool_]) -> "Constraint":
        """The constraint on the `kept` bases alone. The `unpaired` ones and their forced partners stay unpaired."""
        forced = restrict(np.where(unpaired | np.append(unpaired, False)[self.forced], UNPAIRED, self.forced), kept)
        part = Constraint(forced, self.may_open[kept], self.may_close[kept], self.may_stay_unpaired[kept])
        return part.keep_forced(forced != UNPAIRED, had_partner=((self.forced != UNPAIRED) | unpaired)[kept])

    def keep_forced(self, kept: NDArray[np.bool_], had_partner: NDArray[np.bool_]) -> "Constraint":
        """The constraint with only the `kept` bases' forced pairs. The others that had a partner pair with nothing."""
        released = had_partner & ~kept
        forced = np.where(kept, self.forced, UNPAIRED).astype(np.int32)
        return Constraint(
            forced, self.may_open & ~released, self.may_close & ~released, self.may_stay_unpaired | released
        )
