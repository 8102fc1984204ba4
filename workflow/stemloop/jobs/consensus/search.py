"""Growing sets with the relatives that genomes or transcripts hold. Each round searches with the last one's finds."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from stemloop.comparative.folding import FoldedSet
from stemloop.comparative.sets import LONGEST_MEMBER, RnaSet
from stemloop.families.estimation import AlignedMembers, estimate_model
from stemloop.families.genomes import Match, Piece, best_matches, on_strand, search_piece
from stemloop.families.models import FamilyModels
from stemloop.formats.chromosomes import stream_sequences
from stemloop.formats.reader import make_ids_unique
from stemloop.formats.records import Record, make_record
from stemloop.formats.stockholm import Family
from stemloop.jobs.consensus.options import SetOptions
from stemloop.jobs.consensus.sets import fold_sets
from stemloop.jobs.scan.pieces import Cutter, own_bases, spread
from stemloop.jobs.scan.results import ScannedSequence
from stemloop.runtime.parallel import batches

log = logging.getLogger(__name__)

_ROUNDS = 3
_MOST_FOUND = 2000  # for one set
_MOST_MISSING = 0.4  # of a model; a hit that lacks more is a fragment, and is not extended
_BASES_PER_TASK = 500_000


def _model(number: int, folded: FoldedSet) -> FamilyModels:
    rows = [make_record("", 0, row, folded.structure) for row in folded.columns.rows]
    return estimate_model(AlignedMembers.as_given(rows), Family("", str(number)), is_from_alignment=True)


def _whole(match: Match, piece: Piece) -> Match:
    """With the bases that the ends of its model would take, since a distant relative matches only in part."""
    hit = match.hit
    if 1 - hit.coverage > _MOST_MISSING:
        return match
    before, after = (hit.columns[0], hit.model_length - hit.columns[1])[:: 1 if hit.strand == "+" else -1]
    start, stop = max(hit.start - before, piece.offset), min(hit.stop + after, piece.offset + len(piece.letters))
    return Match(match.source, replace(hit, start=start, stop=stop), on_strand(piece.between(start, stop), hit.strand))


def _search(models: FamilyModels, evalue: float, searched: int, pieces: Sequence[Piece]) -> list[Match]:
    return [_whole(match, piece) for piece in pieces for match in search_piece(piece, "+-", models, evalue, searched)]


def _relatives(name: str, matches: list[Match], sequences: Sequence[ScannedSequence]) -> Iterator[Record]:
    """Named as Rfam names them, with the higher position first on the minus strand."""
    best = sorted(best_matches(matches), key=lambda match: -match.hit.score)
    best = [match for match in best if len(match.hit) <= LONGEST_MEMBER]
    if len(best) > _MOST_FOUND:
        log.warning(
            "the set %r has %d relatives, and takes the best %d; `scan` lists them all", name, len(best), _MOST_FOUND
        )
    for source, hit, sequence in best[:_MOST_FOUND]:
        first, last = (hit.start + 1, hit.stop)[:: 1 if hit.strand == "+" else -1]
        yield Record(f"{sequences[source].id}/{first}-{last}", sequence)


def fold_with_relatives(sets: Sequence[RnaSet], options: SetOptions, threads: int) -> Iterator[FoldedSet]:
    """Without `search`, the sets as they are."""
    fold = partial(fold_sets, settings=options.folding(), keeps_alignment=options.keep_alignment, threads=threads)
    if not options.search:
        return fold(sets)

    def pieces(cutter: Cutter) -> Iterator[Piece]:
        return cutter.pieces(stream_sequences(map(Path, options.search)))

    searched = 2 * sum(map(own_bases, pieces(cutter := Cutter(None))))
    sequences, folded = cutter.sequences(), list(fold(sets))
    for _ in range(_ROUNDS):
        search = partial(
            _search, FamilyModels.join(_model(*each) for each in enumerate(folded)), options.evalue, searched
        )
        matches: list[list[Match]] = [[] for _ in sets]
        for found in spread(search, batches(pieces(Cutter(None)), own_bases, _BASES_PER_TASK), threads):
            for match in found:
                matches[int(match.hit.family.name)].append(match)
        grown = [
            RnaSet(name, [*records, *_relatives(name, own, sequences)])
            for (name, records), own in zip(sets, matches, strict=True)
        ]
        if all(len(new.records) <= len(old.members) for new, old in zip(grown, folded, strict=True)):
            break
        make_ids_unique([record for rnas in grown for record in rnas.records])
        folded = list(fold(grown))
    return iter(folded)
