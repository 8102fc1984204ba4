"""The files that `fold` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import Files, Folders

FOLDERS = Folders.of("fold")
EXPORTS = {"dbn": "structures.dbn", "ct": "structures.ct", "bpseq": "bpseq", "svg": "svg"}
ACCESSIBILITY = "accessibility.tsv"


@dataclass(frozen=True)
class FoldTables(Files):
    structures: Path = Path("structures.tsv")
    samples: Path = Path("samples.tsv")
    conformations: Path = Path("conformations.tsv")
    bases: Path = Path("bases.tsv")
    pairs: Path = Path("pairs.tsv")
    families: Path = Path("families.tsv")
    states: Path = Path("states.tsv")
    binding: Path = Path("binding.tsv")


@dataclass(frozen=True)
class ChangeTables(Files):
    variants: Path = Path("variants.tsv")
    variant_bases: Path = Path("variant_bases.tsv")
