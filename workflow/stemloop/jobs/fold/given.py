"""Reactivities and constraints, as the Python calls take them."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from stemloop.formats.evidence import constrain
from stemloop.formats.reactivities import as_reactivity
from stemloop.formats.records import Record
from stemloop.runtime.errors import InputError, located, nearest

Reactivities = Mapping[str, Iterable[float]] | Sequence[Iterable[float] | None] | None
Constraints = Mapping[str, str] | Sequence[str | None] | None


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


def add_evidence(records: Sequence[Record], reactivities: Reactivities, constraints: Constraints) -> None:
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
