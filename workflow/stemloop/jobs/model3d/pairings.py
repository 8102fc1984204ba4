"""The secondary structure that a 3D model starts from."""

from collections.abc import Sequence

import numpy as np

from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import parse_structure
from stemloop.formats.records import Record
from stemloop.jobs.fold.options import FoldOptions
from stemloop.predictors.folding import Folded
from stemloop.predictors.many import fold_records
from stemloop.predictors.muses import MemberProbabilities
from stemloop.runtime.config import resolve_options
from stemloop.structure.decoders import gha
from stemloop.structure.probabilities import PairProbabilities
from stemloop.tertiary.pairing import Pairing

_MOST_HOMOLOGUES = 40
_CONSENSUS_PHI = -0.7


def _as_pairing(folded: Folded) -> Pairing:
    return Pairing(encode(folded.sequence), parse_structure(folded.structure), folded.pairs)


def predicted_pairings(records: Sequence[Record], model: str | None, threads: int) -> list[Pairing]:
    settings = resolve_options("fold", FoldOptions, {"samples": 0, "model": model})
    return list(fold_records(records, settings, threads, _as_pairing))


def _columns(row: Record) -> np.ndarray:
    return np.arange(len(row.sequence)) if row.columns is None else np.flatnonzero(row.columns)


def consensus_pairing(own: Record, rows: Sequence[Record], model: str | None, threads: int) -> Pairing:
    """The mean over an alignment's rows of their pair probabilities, carried through its columns to the row `own`."""
    others = list({row.sequence: row for row in rows if row.sequence != own.sequence}.values())
    rows = [own, *others[:: max(-(-len(others) // _MOST_HOMOLOGUES), 1)]]
    places = np.full(max(_columns(row)[-1] for row in rows) + 1, -1, np.int32)
    places[_columns(own)] = np.arange(len(own.sequence))
    by_member = []
    for row, pairing in zip(
        rows, predicted_pairings([Record(row.id, row.sequence) for row in rows], model, threads), strict=True
    ):
        pairs, here = pairing.probabilities, places[_columns(row)]
        moved = PairProbabilities(len(own.sequence), here[pairs.i], here[pairs.j], pairs.p)
        by_member.append(moved.select((moved.i >= 0) & (moved.j >= 0)))
    weights = [
        max(len(by_member) / 4, 1),
        *[1.0] * (len(by_member) - 1),
    ]  # the RNA's own row has no gaps to lose pairs to
    if own.structure is not None:  # the alignment's own consensus counts as much as all the rows
        by_member, weights = [*by_member, PairProbabilities.certain(own.structure)], [*weights, sum(weights)]
    pairs = MemberProbabilities.of(by_member).blend(weights)
    return Pairing(encode(own.sequence), gha(pairs, _CONSENSUS_PHI), pairs)
