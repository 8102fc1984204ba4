"""The functions that `import stemloop` offers."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stemloop.config import resolve_options
from stemloop.errors import InputError, located, nearest
from stemloop.formats.evidence import constrain
from stemloop.formats.reactivities import as_reactivity
from stemloop.formats.reader import make_ids_unique, read_records
from stemloop.formats.records import Record, make_record
from stemloop.jobs.fold import fold_records, settings_from
from stemloop.predictors.folding import Folded, FoldSettings

if TYPE_CHECKING:
    from stemloop.language.embedding import Embedded

Sequences = str | Mapping[str, str] | Iterable[str | Record]


def read(*paths: str | os.PathLike[str]) -> list[Record]:
    """The RNAs in files or folders of any format that `stemloop fold` takes."""
    return read_records(map(Path, paths))


def _as_records(sequences: Sequences) -> list[Record]:
    if isinstance(sequences, str | Record):
        sequences = [sequences]
    if not isinstance(sequences, Iterable) or isinstance(sequences, bytes):
        hint = "; read a file with stemloop.read(path)" if isinstance(sequences, os.PathLike) else ""
        raise InputError(f"the sequences are a {type(sequences).__name__}, not text or a list{hint}")
    named: Iterable[tuple[Any, Any]] = (
        sequences.items() if isinstance(sequences, Mapping) else (("", item) for item in sequences)
    )
    records = []
    for number, (name, item) in enumerate(named, 1):
        if not isinstance(item, str | Record):
            raise InputError(f"sequence {number} is a {type(item).__name__}, not text")
        record = replace(item) if isinstance(item, Record) else make_record(str(name), number, item)
        record.id = record.id or f"sequence_{number}"
        records.append(record)
    make_ids_unique(records)
    return records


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
    known = FoldSettings.__dataclass_fields__
    if unknown := [key for key in options if key not in known]:
        raise InputError(f"unknown option {unknown[0]!r}{nearest(unknown[0], known)}")
    if isinstance(options.get("model"), os.PathLike):
        options["model"] = os.fspath(options["model"])
    families = options.get("families", [])
    is_one = isinstance(families, str) or not isinstance(families, Iterable)
    options["families"] = [str(path) for path in ([families] if is_one else families) if path is not None]
    settings = settings_from(resolve_options("fold", options | {"threads": threads}))
    records = _as_records(sequences)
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


def embed(
    sequences: Sequences,
    *,
    encoder: str | os.PathLike[str] = "bundled",
    matrix: bool = False,
    long_rnas: str = "overlapping",
    device: str = "cpu",
    threads: int = 1,
) -> list["Embedded"]:
    """Each RNA's `classification`, `mean`, `bases` and, if asked for, `matrix` features, as NumPy arrays.

    `sequences` are as for `fold`, and the options are those of the `embed` section.
    """
    from stemloop.language.embedding import embed_records, ready_encoder
    from stemloop.models.encoding import matrix_feature

    options = resolve_options("embed", {"encoder": os.fspath(encoder), "long_rnas": long_rnas, "device": device})
    loaded = ready_encoder(options, threads)
    choose_maps = matrix_feature(loaded) if matrix else None
    return list(embed_records(loaded, _as_records(sequences), options["long_rnas"], choose_maps))
