"""The files that `tasks` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import Files, Folders

FOLDERS = Folders.of("tasks")
MODEL = "model.safetensors"


@dataclass(frozen=True)
class TaskTables(Files):
    metrics: Path = Path("metrics.tsv")
    confusion: Path = Path("confusion.tsv")
    curves: Path = Path("curves.tsv")


def task_folders(name: str) -> Folders:
    return Folders(FOLDERS.results / name, FOLDERS.work / name)
