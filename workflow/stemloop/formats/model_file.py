"""A model's file: safetensors, with its format, version and description as JSON in the header. Nothing is unpickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from stemloop.runtime.errors import InputError

LOOP_FORMAT, TVAE_FORMAT = "stemloop loop model", "stemloop tvae model"
ENCODER_FORMAT, TASK_FORMAT, GEOMETRY_FORMAT = "stemloop encoder", "stemloop task model", "stemloop geometry network"
CONSENSUS_FORMAT = "stemloop consensus network"
TEMPLATES_FORMAT = "stemloop template library"
VERSIONS = {LOOP_FORMAT: 2, TVAE_FORMAT: 4, ENCODER_FORMAT: 2, TASK_FORMAT: 1, GEOMETRY_FORMAT: 1, CONSENSUS_FORMAT: 1}
VERSIONS[TEMPLATES_FORMAT] = 1
# For a format and version, the keys that the next version added, with the values that keep a model as it was.
_ADDED_AFTER: dict[tuple[str, int], dict[str, Any]] = {
    (LOOP_FORMAT, 1): {},
    (ENCODER_FORMAT, 1): {},
    (TVAE_FORMAT, 1): {"encoder": None},
    (TVAE_FORMAT, 2): {"model_families": []},
    (TVAE_FORMAT, 3): {"has_turner": False},
}

Tensors = dict[str, NDArray]


def grouped(groups: Mapping[str, Tensors]) -> Tensors:
    return {f"{group}/{name}": array for group, arrays in groups.items() for name, array in arrays.items()}


def below(tensors: Tensors, group: str) -> Tensors:
    return {name[len(group) + 1 :]: array for name, array in tensors.items() if name.startswith(f"{group}/")}


def write_model(path: Path, kind: str, description: Mapping[str, Any], tensors: Tensors) -> None:
    header = {"format": kind, "version": VERSIONS[kind], **description}
    path.write_bytes(
        save({name: array.copy(order="C") for name, array in tensors.items()}, {"stemloop": json.dumps(header)})
    )


def read_model(path: Path, *kinds: str) -> tuple[dict[str, Any], Tensors]:
    """The description, brought up to the present version, and the tensors of a model of one of those formats."""
    try:
        with safe_open(path, "numpy") as file:
            description = json.loads((file.metadata() or {})["stemloop"])
            tensors = {name: file.get_tensor(name) for name in list(file.keys())}
    except (OSError, SafetensorError, KeyError) as error:
        raise InputError(f"{path}: not a readable model ({error})") from None
    kind = description["format"]
    if description["version"] > VERSIONS.get(kind, 0):
        raise InputError(f"{path}: this model needs a newer stemloop")
    if kind not in kinds:
        raise InputError(f"{path}: this is a {kind}, where a {' or '.join(kinds)} is needed")
    for version in range(description["version"], VERSIONS[kind]):
        description |= _ADDED_AFTER[kind, version]
        if (kind, version) == (TVAE_FORMAT, 3):
            description["architecture"]["crossing"] = False
    return description, tensors
