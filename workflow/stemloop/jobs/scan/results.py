"""What a scan finds. Each record is a row of a table: positions count from 1, and include the end."""

from dataclasses import dataclass
from typing import NamedTuple


class ScannedSequence(NamedTuple):
    id: str  # the header's first word, with a number if an earlier sequence has it too
    length: int
    header: str


class FamilyHit(NamedTuple):
    id: str
    start: int
    end: int
    strand: str
    accession: str
    name: str
    description: str
    evalue: float
    sequence: str  # RNA, from 5' to 3' on its own strand
    structure: str
    score: float  # in bits
    coverage: float  # of the family's model
    also_matches: tuple[str, ...]


class ScoredWindow(NamedTuple):
    id: str
    start: int
    end: int
    strand: str
    z: float
    p: float
    q: float


class Stretch(NamedTuple):
    id: str
    start: int
    end: int
    strand: str
    z: float  # this, p and q are those of its best window
    p: float
    q: float
    windows: int
    sequence: str
    structure: str


@dataclass(frozen=True)
class Scanned:
    """The tables of one scan. Those of windows and stretches are empty unless they were asked for."""

    sequences: list[ScannedSequence]
    hits: list[FamilyHit]
    windows: list[ScoredWindow]
    stretches: list[Stretch]


def three_digits(value: float) -> float:
    return float(f"{value:.3g}")
