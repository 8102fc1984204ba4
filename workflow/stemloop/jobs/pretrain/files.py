"""The files that `pretrain` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import Files, Folders

FOLDERS = Folders.of("pretrain")
ENCODER = FOLDERS.results / "encoder.safetensors"


@dataclass(frozen=True)
class PretrainTables(Files):
    curves: Path = Path("curves.tsv")
    recovery: Path = Path("recovery.tsv")


TABLES = PretrainTables.within(FOLDERS.results)
