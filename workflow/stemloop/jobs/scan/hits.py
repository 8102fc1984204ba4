"""From pieces to the hits of families, each with its structure."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from stemloop.families.genomes import Match, Piece, best_matches, search_piece
from stemloop.families.models import FamilyModels
from stemloop.jobs.scan.options import SearchOptions
from stemloop.jobs.scan.pieces import own_bases, spread, structures_of
from stemloop.jobs.scan.results import FamilyHit, ScannedSequence, three_digits
from stemloop.predictors.homology.families import library_from_files
from stemloop.predictors.loading import load_family_models
from stemloop.predictors.settings import FoldSettings
from stemloop.runtime.errors import InputError
from stemloop.runtime.parallel import batches, progress

log = logging.getLogger(__name__)

_BASES_PER_TASK = 50_000  # short sequences go to a worker together


@cache  # a forked worker inherits them, which spares sending a library with each task
def _family_models(model: str | None, families: tuple[str, ...]) -> FamilyModels:
    if model and not Path(model).exists():
        raise InputError(f"{model}: no such file")
    models = load_family_models(model)
    if not models.families:
        fault = f"{model or 'the bundled model'}: it holds no families to search for"
        if not families:
            raise InputError(f"{fault}; rebuild its library with the section `library`, or give `families`")
        log.warning("%s, so only your own are searched for", fault)
    return FamilyModels.join([models, library_from_files(map(Path, families)).models]) if families else models


def _search_batch(options: SearchOptions, searched: int, pieces: Sequence[Piece]) -> tuple[list[Match], int]:
    models = _family_models(options.model, tuple(options.families))
    found = (search_piece(piece, options.strands, models, options.evalue, searched) for piece in pieces)
    kept = [match for matches in found for match in matches if match.hit.reaches_gathering or not options.gathering]
    return kept, sum(map(own_bases, pieces))


def find_matches(
    pieces: Iterable[Piece], sequences: Sequence[ScannedSequence], options: SearchOptions, threads: int
) -> Iterator[Match]:
    """The matches in some of the pieces, with E-values that hold for all the sequences."""
    bases = sum(sequence.length for sequence in sequences)
    search_batch = partial(_search_batch, options, max(bases, 1) * len(options.strands))
    try:
        search_batch([Piece(0, 0, "GGGGAAAACCCC", range(12))])  # loads models and compiled code before the workers fork
        with progress(bases, "nt") as advance:
            for matches, done in spread(search_batch, batches(pieces, own_bases, _BASES_PER_TASK), threads):
                yield from matches
                advance(done)
    finally:
        _family_models.cache_clear()  # the files may change before the next call


def folded_hits(
    matches: Iterable[Match], sequences: Sequence[ScannedSequence], folding: FoldSettings, threads: int
) -> list[FamilyHit]:
    best = list(best_matches(matches))
    structures = structures_of([match.sequence for match in best], folding, threads)
    return [
        FamilyHit(
            id=sequences[source].id,
            start=hit.start + 1,
            end=hit.stop,
            strand=hit.strand,
            accession=hit.family.accession,
            name=hit.family.name,
            description=hit.family.description,
            evalue=three_digits(hit.evalue),
            sequence=sequence,
            structure=structure,
            score=round(float(hit.score), 1),
            coverage=round(float(hit.coverage), 2),
            also_matches=tuple(map(str, hit.also_matches)),
        )
        for (source, hit, sequence), structure in zip(best, structures, strict=True)
    ]
