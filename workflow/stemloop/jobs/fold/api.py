"""`stemloop.fold`."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from io import StringIO
from typing import TYPE_CHECKING, Any

from stemloop.formats.given import Sequences, as_records
from stemloop.jobs.fold.changes import find_changes, without_reactivities
from stemloop.jobs.fold.given import Constraints, Reactivities, add_evidence
from stemloop.jobs.fold.inputs import announce_method
from stemloop.jobs.fold.options import FoldOptions
from stemloop.jobs.fold.tables import COLUMNS, header, lines_in
from stemloop.predictors.folded import Folded
from stemloop.predictors.many import fold_records, unchanged
from stemloop.predictors.settings import FoldSettings
from stemloop.runtime.config import call_keywords, resolve_options
from stemloop.runtime.errors import InputError
from stemloop.runtime.options import field_names

if TYPE_CHECKING:
    import pandas as pd

_MOST_IN_REPR = 10


def to_frame(results: Folded | Iterable[Folded], table: str = "structures") -> "pd.DataFrame":
    """One of the command's tables, such as structures, bases, pairs, states or variants, as a pandas DataFrame."""
    from stemloop.formats.frames import read_frame

    if table not in COLUMNS:
        raise InputError(f"there is no table {table!r}; the tables are {', '.join(COLUMNS)}")
    lines = (lines_in(table, rna) for rna in ([results] if isinstance(results, Folded) else results))
    return read_frame(StringIO(header(table) + "".join(lines)))


class FoldResults(list[Folded]):
    """A list with one result for each RNA."""

    def to_frame(self, table: str = "structures") -> "pd.DataFrame":
        return to_frame(self, table)

    def __repr__(self) -> str:
        more = [f"and {len(self) - _MOST_IN_REPR:,} more"] * (len(self) > _MOST_IN_REPR)
        return "[" + ",\n ".join([*map(repr, self[:_MOST_IN_REPR]), *more]) + "]"

    def _repr_svg_(self) -> str | None:
        return self[0]._repr_svg_() if len(self) == 1 else None


def fold(
    sequences: Sequences,
    *,
    reactivities: Reactivities = None,
    constraints: Constraints = None,
    other_reactivities: Reactivities = None,
    threads: int = 1,
    **options: Any,
) -> FoldResults:
    """Fold RNAs, and return one result for each, in order.

    `sequences` is one sequence, several, a mapping from id to sequence, or records from `read`. Both kinds of
    reactivities, and `constraints`, go by id or hold one entry a sequence. The options are the config's: method, model,
    families, style, decoder, phi, gamma, samples, window, probe, rescale_reactivities, temperature, salt, circular,
    g_quadruplexes, accessibility with its window and span, variants, rank_variants, device and seed.
    Bad input raises `InputError`.
    """
    options = call_keywords(options, [*field_names(FoldSettings), "variants", "rank_variants"])
    settings = resolve_options("fold", FoldOptions, options | {"threads": threads})
    records, changes = as_records(sequences, two_strands=True), defaultdict(list)
    add_evidence(records, reactivities, constraints)
    announce_method(records, settings)
    if settings.variants or other_reactivities is not None:
        add_evidence(others := without_reactivities(records), other_reactivities, None)
        for change in find_changes(records, others, settings, threads):
            changes[change.id].append(change)
    results = fold_records(records, settings, threads, unchanged)
    return FoldResults(replace(rna, variants=changes[rna.id]) for rna in results)
