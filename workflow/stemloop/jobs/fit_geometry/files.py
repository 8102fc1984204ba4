"""The files that `fit_geometry` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import Files, Folders

FOLDERS = Folders.of("fit_geometry")
NETWORK = FOLDERS.results / "geometry.safetensors"


@dataclass(frozen=True)
class FitGeometryTables(Files):
    curves: Path = Path("curves.tsv")


TABLES = FitGeometryTables.within(FOLDERS.results)
