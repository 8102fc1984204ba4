"""`stemloop.fold`."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from stemloop.formats.evidence import constrain
from stemloop.formats.given import Sequences, as_records
from stemloop.formats.reactivities import as_reactivity
from stemloop.formats.records import Record
from stemloop.jobs.fold.options import FoldOptions
from stemloop.predictors.folding import Folded
from stemloop.predictors.many import fold_records
from stemloop.predictors.settings import FoldSettings
from stemloop.runtime.config import call_keywords, resolve_options
from stemloop.runtime.errors import InputError, located, nearest
from stemloop.runtime.options import field_names


def _matched(records: Sequence[Record], evidence: Any, what: str) -> list[tuple[Record, Any]]:
    if evidence is None:
        return []
    if isinstance(evidence, Mapping):
        by_id = {record.id: record for record in records}
        if unknown := [name for name in evidence if name not in by_id]:
            raise InputError(f"{what}: no RNA has the id {unknown[0]!r}{nearest(str(unknown[0]), by_id)}")
        return [(by_id[name], value) for name, value in evidence.items()]
    if not isinstance(evidence, Iterable):
        raise InputError(f"{what}: give a list with one entry for each sequence, or a mapping from id to entry")
    evidence = [evidence] if isinstance(evidence, str) else list(evidence)
    if len(records) == 1 and any(isinstance(entry, Real) for entry in evidence):  # the one RNA's own values
        evidence = [evidence]
    if len(evidence) != len(records):
        raise InputError(
            f"{what}: {len(evidence)} entries for {len(records)} sequence(s); give a list with one for each"
        )
    return [(record, value) for record, value in zip(records, evidence, strict=True) if value is not None]


def _unchanged(folded: Folded) -> Folded:
    return folded


def fold(
    sequences: Sequences,
    *,
    reactivities: Mapping[str, Iterable[float]] | Sequence[Iterable[float] | None] | None = None,
    constraints: Mapping[str, str] | Sequence[str | None] | None = None,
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
    for record, values in _matched(records, reactivities, "reactivities"):
        with located(f"record {record.id!r}"):
            record.reactivity = as_reactivity(values)
        if len(record.reactivity) != len(record.sequence):
            raise InputError(
                f"record {record.id!r}: {len(record.reactivity)} reactivities for {len(record.sequence)} bases"
            )
    for record, text in _matched(records, constraints, "constraints"):
        with located(f"record {record.id!r}"):
            if not isinstance(text, str):
                raise InputError(f"its constraint is a {type(text).__name__}, not text")
            constrain(record, text)
    return list(fold_records(records, settings, threads, _unchanged))
