"""The input as pieces, and work that is spread over them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import TypeVar

from stemloop.families.genomes import Piece, cut
from stemloop.formats.reader import make_ids_unique
from stemloop.formats.records import Record
from stemloop.jobs.scan.limits import check_bases
from stemloop.jobs.scan.results import ScannedSequence
from stemloop.predictors.many import fold_records
from stemloop.predictors.settings import FoldSettings
from stemloop.runtime.parallel import batches, ordered_map

Task = TypeVar("Task")
Result = TypeVar("Result")

_TASKS_HELD = 100  # for each process


class Cutter:
    """Cuts sequences into pieces as they stream by, and remembers their headers and lengths."""

    def __init__(self, most_bases: int | None) -> None:
        self._most_bases = most_bases
        self._seen: list[tuple[int, str]] = []

    def pieces(self, sequences: Iterable[tuple[str, Iterable[str]]]) -> Iterator[Piece]:
        bases = 0
        for header, parts in sequences:
            for piece in cut(len(self._seen), parts):
                bases += len(piece.owned)
                check_bases(bases, self._most_bases)
                yield piece
            self._seen.append((piece.owned.stop, header))

    def sequences(self) -> list[ScannedSequence]:
        """Named by their first words, as genome browsers and aligners name them."""
        named = [Record(header.partition(" ")[0], "") for _, header in self._seen]
        make_ids_unique(named)
        return [ScannedSequence(record.id, *seen) for record, seen in zip(named, self._seen, strict=True)]


def own_bases(piece: Piece) -> int:
    return len(piece.owned)


def spread(function: Callable[[Task], Result], tasks: Iterable[Task], threads: int) -> Iterator[Result]:
    """`ordered_map` over more tasks than memory would hold."""
    for held in batches(tasks, lambda task: 1, _TASKS_HELD * threads):
        yield from ordered_map(function, held, threads)


def structures_of(sequences: Sequence[str], settings: FoldSettings, threads: int) -> list[str]:
    """Copies of a gene are folded once."""
    if not sequences:  # and no model is loaded
        return []
    distinct = list(dict.fromkeys(sequences))
    folded = fold_records([Record("", sequence) for sequence in distinct], settings, threads, attrgetter("structure"))
    structures = dict(zip(distinct, folded, strict=True))
    return [structures[sequence] for sequence in sequences]
