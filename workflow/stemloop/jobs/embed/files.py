"""The files that `embed` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import Files

OPTIONAL_FEATURES = {"bases": "bases.npy", "matrix": "matrix.npz"}


@dataclass(frozen=True)
class FeatureFiles(Files):
    rnas: Path = Path("rnas.tsv")
    neighbours: Path = Path("neighbours.tsv")
    homology: Path = Path("homology.tsv")
    classification_array: Path = Path("classification.npy")
    classification_table: Path = Path("classification.tsv")
    mean_array: Path = Path("mean.npy")
    mean_table: Path = Path("mean.tsv")


@dataclass(frozen=True)
class ZeroShotTables(Files):
    heads: Path = Path("heads.tsv")
    structures: Path = Path("structures.tsv")
