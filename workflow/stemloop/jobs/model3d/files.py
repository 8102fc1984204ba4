"""The files that `model3d` writes."""

from pathlib import Path

from stemloop.runtime.files import Folders

FOLDERS = Folders.of("model3d")
TABLE = "models.tsv"


def model_name(stem: str, rank: int) -> str:
    """Without the file's ending."""
    return stem if rank == 1 else f"{stem}.rank{rank}"


def models_folder(folders: Folders) -> Path:
    """The command writes the models beside its table. A rule's folder must be its own, so the workflow cannot."""
    return folders.results / "models" if folders == FOLDERS else folders.results
