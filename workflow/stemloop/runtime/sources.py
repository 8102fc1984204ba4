"""The files behind an option. A step opens them through its options, and its rule lists them so that edits rerun it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from stemloop.formats.suffixes import PREDICTION_SUFFIXES, SUFFIXES
from stemloop.paths import BUNDLED_ENCODER, BUNDLED_MODELS


class Source(NamedTuple):
    entries: Sequence[str]  # paths, or words of the schema such as `vienna`
    suffixes: Collection[str] | None = None  # of the files that count in a folder; None takes a folder whole


def rna_files(*entries: str | None) -> Source:
    return Source([entry for entry in entries if entry], SUFFIXES)


def encoder_file(encoder: str) -> Source:
    return Source([str(BUNDLED_ENCODER) if encoder == "bundled" else encoder])


def model_file(model: str | None, method: str = "tvae") -> Source:
    """The model, or else the one that is bundled for the method, if there is one."""
    path = BUNDLED_MODELS.get(method) if model in (None, "bundled") else model
    return Source([str(path)] if path else [])


def predictor_files(*sources: str) -> Source:
    """For methods, models, and other tools' predictions."""
    return Source([str(BUNDLED_MODELS.get(source, source)) for source in sources], PREDICTION_SUFFIXES)
