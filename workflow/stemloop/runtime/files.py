"""Where a job's files lie, and records that name several of them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from stemloop.paths import RUN_RECORD

RESULTS = Path("results")
LOGS, WORK = RESULTS / "logs", RESULTS / "work"
INDEX = RESULTS / "index.html"


@dataclass(frozen=True)
class Files:
    """Files that a step reads or writes together. In a subclass, each field's default is the file's name."""

    @classmethod
    def within(cls, folder: Path) -> Self:
        return cls(**{name: folder / file for name, file in cls().named().items()})

    def named(self) -> dict[str, Path]:
        return dict(vars(self))


@dataclass(frozen=True)
class Folders:
    """A job's folder of results, and that of its intermediate files."""

    results: Path
    work: Path

    @classmethod
    def of(cls, name: str) -> "Folders":
        """As the workflow lays them out."""
        return cls(RESULTS / name, WORK / name)

    @property
    def record(self) -> Path:
        return self.results / RUN_RECORD

    @property
    def report(self) -> Path:
        return self.results / "report.html"
