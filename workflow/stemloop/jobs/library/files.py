"""The files that `library` writes."""

from stemloop.runtime.files import Folders

FOLDERS = Folders.of("library")
MODEL = FOLDERS.results / "model.safetensors"
FAMILIES = FOLDERS.results / "families.tsv"
