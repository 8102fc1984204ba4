"""The files that `consensus` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import Files, Folders

FOLDERS = Folders.of("consensus")


@dataclass(frozen=True)
class ConsensusFiles(Files):
    structures: Path = Path("structures.tsv")
    sets: Path = Path("sets.tsv")
    pairs: Path = Path("consensus_pairs.tsv")
    alignments: Path = Path("alignments")
