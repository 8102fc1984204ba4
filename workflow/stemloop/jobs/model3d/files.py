"""The files that `model3d` writes."""

from pathlib import Path

from stemloop.runtime.files import Folders

FOLDERS = Folders.of("model3d")
TABLE = "models.tsv"


def models_folder(folders: Folders) -> Path:
    """The command writes the models beside its table. A rule's folder must be its own, so the workflow cannot."""
    return folders.results / "models" if folders == FOLDERS else folders.results
