"""The files that `train` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import Files, Folders

FOLDERS = Folders.of("train")
MAIN, STUDENT, PRUNED = "model", "student", "pruned"


@dataclass(frozen=True)
class TrainTables(Files):
    models: Path = Path("models.tsv")
    curves: Path = Path("curves.tsv")


TABLES = TrainTables.within(FOLDERS.results)


def model_path(variant: str) -> Path:
    return FOLDERS.results / f"{variant}.safetensors"
