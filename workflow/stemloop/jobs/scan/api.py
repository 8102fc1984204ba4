"""`stemloop.scan`."""

from typing import Any

from stemloop.formats.given import Sequences, as_records
from stemloop.jobs.scan.hits import find_matches, folded_hits
from stemloop.jobs.scan.limits import bases_in_a_day
from stemloop.jobs.scan.options import ScanOptions
from stemloop.jobs.scan.pieces import Cutter, own_bases
from stemloop.jobs.scan.results import Scanned
from stemloop.jobs.scan.stretches import folded_stretches, pooled_significance, score_pieces, window_rows
from stemloop.runtime.config import call_keywords, resolve_options
from stemloop.runtime.options import field_names

_ABOUT_FILES = ("inputs", "report", "shard_bases")


def scan(sequences: Sequences, *, threads: int = 1, **options: Any) -> Scanned:
    """Find RNA families, and on request structured stretches. The result holds the rows of the command's tables.

    `sequences` is one sequence, several, a mapping from id to sequence, or records from `read`. The options are the
    config's: strand, evalue, gathering, model, families, structured, fdr, window, step, shuffles and seed.
    Bad input raises `InputError`.
    """
    options = call_keywords(options, [name for name in field_names(ScanOptions) if name not in _ABOUT_FILES])
    settings = resolve_options("scan", ScanOptions, options | {"threads": threads})

    cutter = Cutter(bases_in_a_day(settings))
    pieces = list(cutter.pieces((record.id, [record.sequence]) for record in as_records(sequences)))
    named = cutter.sequences()
    hits = folded_hits(find_matches(pieces, named, settings, threads), named, settings.hit_folding(), threads)
    if not settings.structured:
        return Scanned(named, hits, [], [])
    scored = list(score_pieces(pieces, sum(map(own_bases, pieces)), settings, threads))
    tests = pooled_significance(scored)
    stretches = folded_stretches(scored, tests, named, settings.fdr, settings.stretch_folding(), threads)
    return Scanned(named, hits, list(window_rows(scored, tests, named)), stretches)
