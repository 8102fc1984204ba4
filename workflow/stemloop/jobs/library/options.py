"""The options of `library`. Its schema describes them, and holds their defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class LibraryOptions:
    alignments: list[str]
    structures: list[str]
    model: str
    keep_families: bool
    seed: int
