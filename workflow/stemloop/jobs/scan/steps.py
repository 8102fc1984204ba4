"""`scan`: the inputs are cut into shards of pieces, each shard is searched, and what was found is judged together."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from stemloop.families.genomes import Piece
from stemloop.formats.chromosomes import stream_sequences
from stemloop.jobs.scan.files import HitFiles, StretchFiles
from stemloop.jobs.scan.hits import find_matches, folded_hits
from stemloop.jobs.scan.options import ScanOptions, SearchOptions, WindowOptions
from stemloop.jobs.scan.pieces import Cutter, own_bases
from stemloop.jobs.scan.results import ScannedSequence
from stemloop.jobs.scan.stretches import folded_stretches, pooled_significance, score_pieces, window_rows
from stemloop.jobs.scan.tables import write_hits, write_stretches
from stemloop.predictors.settings import FoldSettings
from stemloop.runtime.provenance import write_run_record
from stemloop.runtime.stored import restore_list, store


def _store_each(values: Iterable[object], path: Path) -> None:
    """One at a time, since a command's single shard holds the whole genome."""
    with path.open("wb") as file:
        for value in values:
            pickle.dump(value, file)


def _restore_each(*paths: Path) -> Iterator[Any]:
    for path in paths:
        with path.open("rb") as file:
            while file.peek(1):
                yield pickle.load(file)


def _up_to(bases: int, pieces: Iterable[Piece]) -> Iterator[Piece]:
    for piece in pieces:
        yield piece
        if (bases := bases - own_bases(piece)) <= 0:
            return


def split_inputs(shards: Path, catalogue: Path, inputs: list[str], shard_bases: int, most_bases: int | None) -> None:
    shards.mkdir(parents=True)
    cutter = Cutter(most_bases)
    pieces = cutter.pieces(stream_sequences(map(Path, inputs)))
    for number, first in enumerate(pieces):
        _store_each(_up_to(shard_bases, chain([first], pieces)), shards / f"{number:06d}.pickle")
    store(cutter.sequences(), catalogue)


def search_shard(shard: Path, catalogue: Path, matches: Path, options: SearchOptions, threads: int) -> None:
    sequences = restore_list(catalogue, ScannedSequence)
    _store_each(find_matches(_restore_each(shard), sequences, options, threads), matches)


def gather_hits(parts: Sequence[Path], catalogue: Path, files: HitFiles, folding: FoldSettings, threads: int) -> None:
    sequences = restore_list(catalogue, ScannedSequence)
    write_hits(files, folded_hits(_restore_each(*parts), sequences, folding, threads), sequences)


def shuffle_shard(shard: Path, scores: Path, options: WindowOptions, threads: int) -> None:
    bases = sum(map(own_bases, _restore_each(shard)))
    _store_each(score_pieces(_restore_each(shard), bases, options, threads), scores)


def gather_stretches(
    parts: Sequence[Path], catalogue: Path, files: StretchFiles, fdr: float, folding: FoldSettings, threads: int
) -> None:
    sequences, tests = restore_list(catalogue, ScannedSequence), pooled_significance(_restore_each(*parts))
    stretches = folded_stretches(_restore_each(*parts), tests, sequences, fdr, folding, threads)
    write_stretches(files, window_rows(_restore_each(*parts), tests, sequences), stretches, sequences)


def record_run(record: Path, options: ScanOptions) -> None:
    write_run_record(record, "scan", options, ("numpy", "numba", "torch"))
