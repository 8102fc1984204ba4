"""Solved chains as templates, and the one file that holds the bundled ones."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stemloop.formats.alphabet import Bases, encode
from stemloop.formats.coordinates import ATOMS, Chain, Coordinates
from stemloop.formats.dotbracket import PairTable
from stemloop.formats.model_file import TEMPLATES_FORMAT, read_model, write_model
from stemloop.tertiary.nucleotides import base_pairs

_STEP = 0.02  # Å; coordinates are stored as 16-bit multiples of this, around their chain's centre


class Template(NamedTuple):
    id: str
    bases: Bases
    structure: PairTable
    coordinates: Coordinates
    released: str = ""  # YYYY-MM-DD, if known
    is_users: bool = False

    @classmethod
    def of(cls, chain: Chain, released: str = "") -> "Template":
        bases = encode(chain.sequence)
        return cls(chain.id, bases, base_pairs(bases, chain.coordinates), chain.coordinates, released)


def write_library(templates: Sequence[Template], path: Path) -> None:
    atoms = np.vstack([own.coordinates - np.nanmean(own.coordinates, axis=(0, 1)) for own in templates])
    present = ~np.isnan(atoms[..., 0])
    tensors = {
        "lengths": np.array([len(own.bases) for own in templates], np.int32),
        "bases": np.concatenate([own.bases for own in templates]),
        "partners": np.concatenate([own.structure for own in templates]).astype(np.int16),
        "present": np.packbits(present, axis=1),
        "atoms": np.rint(atoms[present] / _STEP).astype(np.int16),
    }
    description = {"ids": [own.id for own in templates], "released": [own.released for own in templates]}
    write_model(path, TEMPLATES_FORMAT, description, tensors)


def read_library(path: Path) -> list[Template]:
    description, tensors = read_model(path, TEMPLATES_FORMAT)
    atoms = np.full((len(tensors["bases"]), len(ATOMS), 3), np.nan)
    atoms[np.unpackbits(tensors["present"], axis=1, count=len(ATOMS)).astype(np.bool_)] = tensors["atoms"] * _STEP
    starts = np.cumsum(tensors["lengths"])[:-1]
    parts = (np.split(own, starts) for own in (tensors["bases"], tensors["partners"].astype(np.int32), atoms))
    return [Template(*fields) for fields in zip(description["ids"], *parts, description["released"], strict=True)]
