"""A library of families within a model's file. Reading it needs no PyTorch."""

import zlib
from typing import Any

import numpy as np
from isal import isal_zlib

from stemloop.families.models import NO_MODELS, FamilyModels
from stemloop.formats.model_file import Tensors
from stemloop.formats.stockholm import Family
from stemloop.predictors.homology.families import FamilyLibrary
from stemloop.predictors.homology.library import EMPTY, ProfileLibrary


def _deflated(array: np.ndarray) -> np.ndarray:
    return np.frombuffer(zlib.compress(array.tobytes()), np.uint8)


def _inflated(stored: np.ndarray, like: np.ndarray) -> np.ndarray:
    return np.frombuffer(bytearray(isal_zlib.decompress(stored.tobytes())), like.dtype).reshape(*like.shape[:-1], -1)


def library_parts(library: FamilyLibrary) -> tuple[dict[str, Any], dict[str, Tensors]]:
    """Its entries in the file's description, and its groups of tensors."""
    groups = {"profiles": library.profiles.arrays(), "models": library.models.arrays()}
    return (
        {"families": library.profiles.families, "model_families": library.models.families},
        {group: {name: _deflated(array) for name, array in arrays.items()} for group, arrays in groups.items()},
    )


def models_from_parts(description: dict[str, Any], tensors: Tensors) -> FamilyModels:
    if not description["model_families"]:
        return NO_MODELS
    arrays = {name: _inflated(tensors[f"models/{name}"], like) for name, like in NO_MODELS.arrays().items()}
    return FamilyModels(**arrays, families=[Family(*fields) for fields in description["model_families"]])


def library_from_parts(description: dict[str, Any], tensors: Tensors) -> FamilyLibrary:
    arrays = {name: _inflated(tensors[f"profiles/{name}"], like) for name, like in EMPTY.arrays().items()}
    return FamilyLibrary(
        models_from_parts(description, tensors), ProfileLibrary(**arrays, families=description["families"])
    )
