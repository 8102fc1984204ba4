"""The settings of a task. The config reference describes each field."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ProblemSettings:
    kind: str
    positive: str | float | bool | None
    balance: bool | None


@dataclass(frozen=True)
class ModelSettings:
    models: list[str]
    keep: str
    structure: bool | None
    one_hot: bool
    encoder: str
    fine_tune: str
    long_rnas: str
    encoder_bases: int
    steps: int | None
    batch_bases: int
    learning_rate: float
    device: str
    seed: int
