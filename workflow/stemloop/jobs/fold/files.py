"""The files that `fold` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import Files, Folders

FOLDERS = Folders.of("fold")
EXPORTS = {"dbn": "structures.dbn", "ct": "structures.ct", "bpseq": "bpseq"}


@dataclass(frozen=True)
class FoldTables(Files):
    structures: Path = Path("structures.tsv")
    samples: Path = Path("samples.tsv")
    conformations: Path = Path("conformations.tsv")
    bases: Path = Path("bases.tsv")
    pairs: Path = Path("pairs.tsv")
    families: Path = Path("families.tsv")
