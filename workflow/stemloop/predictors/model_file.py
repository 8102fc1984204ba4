"""A model's file: safetensors, with its format, version and description as JSON in the header. Nothing is unpickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from stemloop.errors import InputError

LOOP_FORMAT, TVAE_FORMAT = "stemloop loop model", "stemloop tvae model"
VERSIONS = {LOOP_FORMAT: 1, TVAE_FORMAT: 1}

Tensors = dict[str, NDArray]


def write_model(path: Path, kind: str, description: Mapping[str, Any], tensors: Tensors) -> None:
    header = {"format": kind, "version": VERSIONS[kind], **description}
    path.write_bytes(
        save({name: array.copy(order="C") for name, array in tensors.items()}, {"stemloop": json.dumps(header)})
    )


def read_model(path: Path) -> tuple[dict[str, Any], Tensors]:
    try:
        with safe_open(path, "numpy") as file:
            description = json.loads((file.metadata() or {})["stemloop"])
            tensors = {name: file.get_tensor(name) for name in list(file.keys())}
    except (OSError, SafetensorError, KeyError) as error:
        raise InputError(f"{path}: not a readable model ({error})") from None
    if description["version"] > VERSIONS.get(description["format"], 0):
        raise InputError(f"{path}: this model needs a newer stemloop")
    return description, tensors
