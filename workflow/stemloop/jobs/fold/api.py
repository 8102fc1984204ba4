"""`stemloop.fold`."""

from typing import Any

from stemloop.formats.given import Sequences, as_records
from stemloop.jobs.fold.given import Constraints, Reactivities, add_evidence
from stemloop.jobs.fold.options import FoldOptions
from stemloop.predictors.folding import Folded
from stemloop.predictors.many import fold_records
from stemloop.predictors.settings import FoldSettings
from stemloop.runtime.config import call_keywords, resolve_options
from stemloop.runtime.options import field_names


def _unchanged(folded: Folded) -> Folded:
    return folded


def fold(
    sequences: Sequences,
    *,
    reactivities: Reactivities = None,
    constraints: Constraints = None,
    threads: int = 1,
    **options: Any,
) -> list[Folded]:
    """Fold RNAs, and return one result for each, in order.

    `sequences` is one sequence, several, a mapping from id to sequence, or records from `read`. `reactivities` and
    `constraints` go by id or hold one entry a sequence. The options are the config's: method, model, families, style,
    decoder, phi, gamma, samples, window, probe, rescale_reactivities, device and seed.
    Bad input raises `InputError`.
    """
    options = call_keywords(options, field_names(FoldSettings))
    settings = resolve_options("fold", FoldOptions, options | {"threads": threads})
    records = as_records(sequences)
    add_evidence(records, reactivities, constraints)
    return list(fold_records(records, settings, threads, _unchanged))
