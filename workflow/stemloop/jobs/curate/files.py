"""The files that `curate` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import RESULTS, Files, Folders

FOLDERS = Folders.of("curate")
DOWNLOADS = RESULTS / "downloads"


@dataclass(frozen=True)
class CuratedSets(Files):
    train: Path = Path("train.tsv.gz")
    valid: Path = Path("valid.tsv.gz")
    test: Path = Path("test.tsv.gz")
    dropped: Path = Path("dropped.tsv.gz")


@dataclass(frozen=True)
class CurateTables(Files):
    steps: Path = Path("steps.tsv")
    lengths: Path = Path("lengths.tsv")
    families: Path = Path("families.tsv")
    neighbours: Path = Path("neighbours.tsv")


SETS = CuratedSets.within(FOLDERS.results)
TABLES = CurateTables.within(FOLDERS.results)
