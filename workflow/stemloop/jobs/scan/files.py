"""The files that `scan` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import Files


@dataclass(frozen=True)
class HitFiles(Files):
    hits: Path = Path("hits.tsv")
    hits_gff3: Path = Path("hits.gff3")
    sequences: Path = Path("sequences.tsv")


@dataclass(frozen=True)
class StretchFiles(Files):
    windows: Path = Path("windows.tsv")
    stretches: Path = Path("stretches.tsv")
    stretches_gff3: Path = Path("stretches.gff3")
