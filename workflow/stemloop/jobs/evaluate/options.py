"""The options of `evaluate`. Its schema describes them, and holds their defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NamedPredictor:
    source: str
    name: str | None


@dataclass(frozen=True)
class EvaluateOptions:
    references: list[str]
    predictors: list[NamedPredictor]
    training: list[str]
    style: str | None
    slip: bool
    seed: int
