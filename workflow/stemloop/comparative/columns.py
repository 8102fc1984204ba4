"""A set's alignment, with the structure that its members share and the evidence for each pair of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.stats import false_discovery_control

from stemloop.comparative.alignment import Row
from stemloop.comparative.covariation import Letters, covariation
from stemloop.formats.alphabet import CAN_PAIR, UNKNOWN, encode
from stemloop.formats.dotbracket import unpaired_table
from stemloop.structure.decoders import gha
from stemloop.structure.pairs import to_dotbracket
from stemloop.structure.probabilities import PairProbabilities

_GAP = UNKNOWN + 1
_FALSE_DISCOVERY_RATE = 0.05
_LEAST_COVERING = 0.25  # of the members; a pair or column that fewer reach is judged as if so many did


class ConsensusPair(NamedTuple):
    i: int  # columns of the alignment, counted from 1
    j: int
    bases: str  # the commonest, such as G-C
    probability: float  # the members' mean
    conservation: float  # the share of the members that have the commonest two bases
    can_pair: float  # the share whose two bases can pair
    compensatory_changes: int
    p: float
    q: float  # by Benjamini and Hochberg, over the set's pairs

    @property
    def covaries(self) -> bool:
        return self.q <= _FALSE_DISCOVERY_RATE


@dataclass(frozen=True)
class Columns:
    rows: list[str]  # with - for a gap
    structure: str  # one mark a column
    consensus: str  # the commonest base of each column, or - where most members have none
    conservation: list[float]  # [column]: the share of the members with that base
    pairs: list[ConsensusPair]

    @property
    def identity(self) -> float:
        """Of a member to the consensus, on average."""
        return float(
            np.mean([share for share, base in zip(self.conservation, self.consensus, strict=True) if base != "-"])
        )


def _shared_pairs(rows: Sequence[Row], pairs: Sequence[PairProbabilities], is_kept: np.ndarray) -> PairProbabilities:
    """The mean over the members that reach both columns, counted among the kept columns."""
    width, place = int(is_kept.sum()), np.where(is_kept, is_kept.cumsum() - 1, -1).astype(np.int32)
    moved = [replace(own, i=place[row[own.i]], j=place[row[own.j]]) for row, own in zip(rows, pairs, strict=True)]
    summed = PairProbabilities.summed(width, [own.select((own.i >= 0) & (own.j >= 0)) for own in moved])
    columns, ends = np.flatnonzero(is_kept), np.array([row[[0, -1]] for row in rows])
    covering = ((ends[:, :1] <= columns[summed.i]) & (columns[summed.j] <= ends[:, 1:])).sum(axis=0)
    return replace(summed, p=summed.p / np.maximum(covering, _LEAST_COVERING * len(rows))).capped()


def summarise(sequences: Sequence[str], rows: Sequence[Row], voters: dict[int, PairProbabilities]) -> Columns:
    """`voters` are the pairs of the members, by number, that decide the structure. Fragments count where they reach."""
    width = max(int(row[-1]) for row in rows) + 1
    letters: Letters = np.full((len(rows), width), _GAP, np.uint8)
    text, is_reached = np.full(letters.shape, ord("-"), np.uint8), np.zeros(letters.shape, np.bool_)
    for number, (sequence, row) in enumerate(zip(sequences, rows, strict=True)):
        letters[number, row], text[number, row] = encode(sequence), np.frombuffer(sequence.encode(), np.uint8)
        is_reached[number, row[0] : row[-1] + 1] = True
    counts = np.array([(letters == base).sum(axis=0) for base in range(_GAP)])
    depth = np.maximum(is_reached.sum(axis=0), _LEAST_COVERING * len(rows))
    is_kept = counts.sum(axis=0) >= np.minimum(depth / 2, counts.sum(axis=0).max())
    columns = np.flatnonzero(is_kept)

    shared = _shared_pairs([rows[number] for number in voters], [*voters.values()], is_kept)
    chosen = shared.select(gha(shared, None)[shared.i] == shared.j)
    i, j, partners = columns[chosen.i], columns[chosen.j], unpaired_table(width)
    partners[i], partners[j] = j, i
    changes, p = covariation(letters[:, columns], chosen.i, chosen.j)
    q, pairs = false_discovery_control(p) if len(p) else p, []
    for first, second, *evidence in zip(
        i.tolist(), j.tolist(), chosen.p.tolist(), changes.tolist(), p.tolist(), q.tolist(), strict=True
    ):
        own = letters[is_reached[:, first] & is_reached[:, second]][:, [first, second]]
        seen = np.bincount(own[:, 0] * (_GAP + 1) + own[:, 1], minlength=(_GAP + 1) ** 2).reshape(_GAP + 1, -1)
        kinds = seen[:_GAP, :_GAP] / len(own)
        bases = "-".join("ACGUN"[base] for base in divmod(int(kinds.argmax()), _GAP))
        shares = float(kinds.max()), float(kinds[CAN_PAIR].sum())
        pairs.append(ConsensusPair(first + 1, second + 1, bases, evidence[0], *shares, *evidence[1:]))
    return Columns(
        [row.tobytes().decode() for row in text],
        to_dotbracket(partners),
        "".join(np.where(is_kept, np.array(list("ACGUN"))[counts.argmax(axis=0)], "-")),
        (counts.max(axis=0) / depth).tolist(),
        pairs,
    )
