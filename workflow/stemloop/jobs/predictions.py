"""Predictions from a source that a config names: one of our methods, a model, or another tool's files."""

from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path

from stemloop.config import resolve_options, schema
from stemloop.formats.dotbracket import PairTable, parse_structure
from stemloop.formats.records import Record
from stemloop.jobs.fold import fold_records, settings_from
from stemloop.parallel import batches, ordered_map
from stemloop.predictors.folding import FoldSettings
from stemloop.predictors.outside import read_predictions
from stemloop.structure.decoders import gha, mea
from stemloop.structure.probabilities import PairProbabilities


def _settings(source: str) -> FoldSettings | None:
    """How to fold for this source, or None if it is files of predictions."""
    if source in schema("fold")["properties"]["method"]["enum"]:
        return settings_from(resolve_options("fold", {"method": source, "samples": 0}))
    if source.endswith(".safetensors"):
        return settings_from(resolve_options("fold", {"model": source, "samples": 0}))
    return None


def _sequences_alone(records: Sequence[Record]) -> list[Record]:
    """Other tools' files were made without a table's reactivities or constraints, so ours do without them too."""
    return [Record(record.id, record.sequence) for record in records]


def pair_probabilities(source: str, records: Sequence[Record], threads: int) -> Sequence[PairProbabilities | None]:
    if (settings := _settings(source)) is None:
        return read_predictions(Path(source), records)
    return list(fold_records(_sequences_alone(records), settings, threads, attrgetter("pairs")))


def _mfe_structures(records: Sequence[Record]) -> list[PairTable]:
    from stemloop.predictors.vienna import mfe_structure

    return [mfe_structure(record.sequence) for record in records]


def _as_structure(pairs: PairProbabilities) -> PairTable:
    """A structure from a file stays as it is, pseudoknots included. Probabilities are decoded."""
    return gha(pairs, 0.0) if (pairs.p == 1).all() else mea(pairs, 1.0)


def structures(source: str, records: Sequence[Record], threads: int) -> Sequence[PairTable | None]:
    if source == "vienna_mfe":
        parts = ordered_map(_mfe_structures, list(batches(records, lambda record: len(record.sequence), 4000)), threads)
        return [structure for part in parts for structure in part]
    if (settings := _settings(source)) is None:
        return [None if pairs is None else _as_structure(pairs) for pairs in read_predictions(Path(source), records)]
    return [*map(parse_structure, fold_records(_sequences_alone(records), settings, threads, attrgetter("structure")))]
