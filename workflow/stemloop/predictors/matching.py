"""Which of another tool's predictions belongs to which RNA, when the tool may rewrite names and ambiguous bases."""

import logging
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from stemloop.formats.records import Record
from stemloop.structure.probabilities import PairProbabilities

log = logging.getLogger(__name__)

_AMBIGUOUS = re.compile("[^ACGU]")
# How a prediction matches an RNA, best first.
_BY_ID = 0
_BY_FIRST_WORD = 1
_BY_SEQUENCE = 2
_NAME_ALONE = 3  # refused, and serves only to say why
_UNKNOWN = "NX"
_CODES = {"R": "AG", "Y": "CU", "S": "CG", "W": "AU", "K": "GU", "M": "AC"}
_CODES |= {"B": "CGU", "D": "AGU", "H": "ACU", "V": "ACG"}


class Prediction(NamedTuple):
    name: str
    sequence: str
    pairs: PairProbabilities


def _masked(sequence: str) -> str:
    """As CONTRAfold writes it."""
    return _AMBIGUOUS.sub("N", sequence)


def _difference(predicted: str, sequence: str) -> str | None:
    """What shows `predicted` to be another sequence. An ambiguous base may have become N, or a base that it allows."""
    if predicted == sequence:
        return None
    if len(predicted) != len(sequence):
        return f"it has {len(predicted)} bases, and the RNA has {len(sequence)}"
    for position, (theirs, ours) in enumerate(zip(predicted, sequence, strict=True), 1):
        if theirs != ours and (ours in "ACGU" or theirs not in _UNKNOWN + _CODES.get(ours, "ACGU")):
            return f"it has {theirs} at position {position}, where the RNA has {ours}"
    return None


class _Rna(NamedTuple):
    id: str
    sequence: str

    @property
    def names(self) -> set[str]:
        return {self.id, self.id.partition(" ")[0]}  # many tools cut a name at its first space


def _possible_matches(
    predictions: Iterable[Prediction], rnas: Iterable[_Rna]
) -> Iterator[tuple[_Rna, int, Prediction]]:
    """The predictions that may be each RNA's, with the rank of their claim. Ids and sequences may repeat many times."""
    by_name, by_masked, by_both, ambiguous = (defaultdict[Hashable, list[_Rna]](list) for _ in range(4))
    for rna in rnas:
        by_masked[_masked(rna.sequence)].append(rna)
        for name in rna.names:
            by_name[name].append(rna)
            (ambiguous[name] if _AMBIGUOUS.search(rna.sequence) else by_both[name, rna.sequence]).append(rna)
    seen: set[tuple[str, bool]] = set()
    for prediction in predictions:
        name, sequence, _ = prediction
        owners = [rna for rna in ambiguous.get(name, []) if not _difference(sequence, rna.sequence)]
        owners += by_both.get((name, sequence), [])
        yield from ((rna, _BY_ID if name == rna.id else _BY_FIRST_WORD, prediction) for rna in owners)
        yield from ((rna, _NAME_ALONE, prediction) for rna in by_name.pop(name, []))
        if (alike := by_masked.get(_masked(sequence))) and (sequence, bool(owners)) not in seen:
            seen.add((sequence, bool(owners)))
            for rna in alike:
                if sequence == rna.sequence or not (owners or _difference(sequence, rna.sequence)):
                    yield rna, _BY_SEQUENCE, prediction


def match_predictions(predictions: Iterable[Prediction], records: Sequence[Record]) -> list[PairProbabilities | None]:
    """Each record's prediction, if it has one. Of those that fit its sequence, it takes the first

    1. under its id, or else under the id's first word;
    2. with exactly its sequence;
    3. with N for its ambiguous bases, unless that one is under another record's id.
    """
    rnas = [_Rna(record.id, record.sequence) for record in records]
    best: dict[_Rna, tuple[tuple[int, bool], Prediction]] = {}
    for rna, rank, prediction in _possible_matches(predictions, dict.fromkeys(rnas)):
        order = rank, prediction.sequence != rna.sequence
        if rna not in best or order < best[rna][0]:
            best[rna] = order, prediction
    if refused := [rna for rna, ((rank, _), _) in best.items() if rank == _NAME_ALONE]:
        log.warning(
            "left out %d prediction(s) that bear an RNA's name but are of another sequence, such as %r: %s",
            len(refused),
            refused[0].id,
            _difference(best[refused[0]][1].sequence, refused[0].sequence),
        )
    found = {rna: prediction.pairs for rna, ((rank, _), prediction) in best.items() if rank != _NAME_ALONE}
    return [found.get(rna) for rna in rnas]
