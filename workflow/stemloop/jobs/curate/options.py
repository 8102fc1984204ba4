"""The options of `curate`. Its schema describes them, and holds their defaults."""

from dataclasses import dataclass

from stemloop.datasets.settings import QualityLimits


@dataclass(frozen=True)
class CurateInput:
    path: str
    style: str | None
    sha256: str | None


@dataclass(frozen=True)
class FilterOptions(QualityLimits):
    holdout: list[str]
    identity: float
    keep: str


@dataclass(frozen=True)
class CurateOptions(FilterOptions):
    inputs: list[CurateInput]
    sample: float
    split: str
    shares: list[float]
    seed: int
