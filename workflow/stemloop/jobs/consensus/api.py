"""`stemloop.consensus`."""

from typing import Any

from stemloop.comparative.folding import FoldedSet
from stemloop.comparative.sets import RnaSet
from stemloop.formats.given import Sequences, as_records
from stemloop.jobs.consensus.options import ConsensusOptions, SetOptions
from stemloop.jobs.consensus.search import fold_with_relatives
from stemloop.jobs.fold.given import Constraints, Reactivities, add_evidence
from stemloop.runtime.config import call_keywords, resolve_options
from stemloop.runtime.errors import InputError
from stemloop.runtime.options import field_names


def consensus(
    sequences: Sequences,
    *,
    reactivities: Reactivities = None,
    constraints: Constraints = None,
    threads: int = 1,
    **options: Any,
) -> FoldedSet:
    """Fold and align one set of related RNAs.

    `sequences`, `reactivities` and `constraints` are as for `fold`; the sequences may be the rows of an alignment. The
    options are the config's: keep_alignment, search, evalue, style, probe, rescale_reactivities, model and families.
    Bad input raises `InputError`.
    """
    options = call_keywords(options, field_names(SetOptions))
    settings = resolve_options("consensus", ConsensusOptions, options | {"threads": threads})
    if not (records := as_records(sequences)):
        raise InputError("a set needs at least one sequence")
    add_evidence(records, reactivities, constraints)
    (folded,) = fold_with_relatives([RnaSet("consensus", records)], settings, threads)
    return folded
