"""The options of `scan`. Its schema describes them, and holds their defaults."""

from dataclasses import dataclass, replace

from stemloop.jobs.fold.options import FoldOptions
from stemloop.predictors.settings import FoldSettings
from stemloop.runtime.config import resolve_options
from stemloop.runtime.errors import InputError
from stemloop.runtime.options import part


@dataclass(frozen=True)
class Strands:
    strand: str

    @property
    def strands(self) -> str:
        return "+-" if self.strand == "both" else "+"


@dataclass(frozen=True)
class SearchOptions(Strands):
    evalue: float
    gathering: bool
    model: str | None
    families: list[str]


@dataclass(frozen=True)
class WindowOptions(Strands):
    window: int
    step: int
    shuffles: int
    seed: int


@dataclass(frozen=True)
class ScanOptions(SearchOptions, WindowOptions):
    inputs: list[str]
    structured: bool
    fdr: float
    report: bool
    shard_bases: int
    threads: int

    def __post_init__(self) -> None:
        if self.structured and self.step > self.window:
            raise InputError(f"scan: a step of {self.step} would skip bases between windows of {self.window}")

    def _folding(self) -> FoldSettings:
        return replace(part(FoldSettings, resolve_options("fold", FoldOptions, {})), samples=0)

    def hit_folding(self) -> FoldSettings:
        return replace(self._folding(), model=self.model, families=self.families)

    def stretch_folding(self) -> FoldSettings:
        """By the model that found them."""
        return replace(self._folding(), method="loop")
