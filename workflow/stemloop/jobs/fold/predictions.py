"""Predictions from a source that a config names: one of our methods, a model, or another tool's files."""

from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

from stemloop.formats.dotbracket import PairTable
from stemloop.formats.records import Record, length_of
from stemloop.jobs.fold.options import FoldOptions
from stemloop.predictors.many import fold_records
from stemloop.predictors.outside import read_predictions
from stemloop.runtime.config import resolve_options
from stemloop.runtime.parallel import batches, ordered_map
from stemloop.structure.decoders import gha, mea
from stemloop.structure.probabilities import PairProbabilities


def _is_ours(source: str) -> bool:
    return source in ("tvae", "loop", "vienna") or source.endswith(".safetensors")


def _fold(source: str, records: Sequence[Record], threads: int, field: str) -> list[Any]:
    """Each record's `field` of Folded, in its own style.

    Other tools' files were made without a table's reactivities or constraints, so ours do without them too.
    """
    results: dict[int, Any] = {}
    for style in ("complete", "core"):
        options = {"model" if source.endswith(".safetensors") else "method": source, "samples": 0, "style": style}
        numbers = [k for k, record in enumerate(records) if (record.style == "core") == (style == "core")]
        bare = [Record(records[k].id, records[k].sequence) for k in numbers]
        results.update(
            zip(
                numbers,
                fold_records(bare, resolve_options("fold", FoldOptions, options), threads, attrgetter(field)),
                strict=True,
            )
        )
    return [results[k] for k in range(len(records))]


def pair_probabilities(source: str, records: Sequence[Record], threads: int) -> Sequence[PairProbabilities | None]:
    return _fold(source, records, threads, "pairs") if _is_ours(source) else read_predictions(Path(source), records)


def _mfe_structures(records: Sequence[Record]) -> list[PairTable]:
    from stemloop.predictors.vienna import mfe_structure

    return [mfe_structure(record.sequence) for record in records]


def _as_structure(pairs: PairProbabilities) -> PairTable:
    """A structure from a file stays as it is, pseudoknots included. Probabilities are decoded."""
    return gha(pairs, 0.0) if (pairs.p == 1).all() else mea(pairs, 1.0)


def structures(source: str, records: Sequence[Record], threads: int) -> Sequence[PairTable | None]:
    if source == "vienna_mfe":
        parts = ordered_map(_mfe_structures, list(batches(records, length_of, 4000)), threads)
        return [structure for part in parts for structure in part]
    if _is_ours(source):
        return _fold(source, records, threads, "partners")
    return [None if pairs is None else _as_structure(pairs) for pairs in read_predictions(Path(source), records)]
