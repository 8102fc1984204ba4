"""The files that `fit_loop` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import Files, Folders

FOLDERS = Folders.of("fit_loop")
MODEL = FOLDERS.results / "loop.safetensors"


@dataclass(frozen=True)
class FitLoopTables(Files):
    loss: Path = Path("loss.tsv")
    thresholds: Path = Path("thresholds.tsv")


TABLES = FitLoopTables.within(FOLDERS.results)
