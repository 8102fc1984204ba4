"""Result tables as pandas frames, written so that names stay as they were typed."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import pandas as pd

from stemloop.formats.tables import as_typed, guarded

_NAMES = (
    "sample",
    "other_sample",
    "transcript",
    "gene",
    "gene_name",
    "id",
    "family",
    "source",
    "predictor",
    "other",
    "group",
    "label",
    "predicted",
    "nearest",
    "template",
    "file",
    "accession",
    "name",
    "description",
    "clan",
    "contig",
    "condition",
    "batch",
    "higher",
    "lower",
    "structure",
    "original_structure",
    "variant",
    "neighbour",
)


def write_frame(frame: pd.DataFrame, path: Path, digits: int = 6) -> None:
    names = {
        name: frame[name].map({text: guarded(text) for text in frame[name].dropna().unique()})
        for name in (*_NAMES, "prediction")
        if name in frame and not pd.api.types.is_numeric_dtype(frame[name])
    }
    frame.assign(**names).to_csv(path, sep="\t", index=False, float_format=f"%.{digits}g", lineterminator="\n")


def read_frame(path: Path | IO[str]) -> pd.DataFrame:
    converters = dict.fromkeys(_NAMES, as_typed)
    return pd.read_csv(path, sep="\t", converters=converters, keep_default_na=False, na_values=[""])


def read_frames(paths: Iterable[Path]) -> pd.DataFrame:
    frames = [read_frame(path) for path in paths]
    return pd.concat([frame for frame in frames if len(frame)] or frames[:1], ignore_index=True)


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows as plain values for JSON, with None for what is missing."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def columns(frame: pd.DataFrame) -> dict[str, list[Any]]:
    """The columns likewise, rounded for plotting."""
    return frame.round(2).astype(object).where(frame.notna(), None).to_dict("list")
