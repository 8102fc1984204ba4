"""The options of `fit_loop`. Its schema describes them, and holds their defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FitLoopOptions:
    data: list[str]
    shares: list[float]
    valid: list[str]
    probing: list[str]
    dms: list[str]
    steps: int
    batch_size: int
    learning_rate: float
    penalty: float
    max_length: int
    min_paired: float
    seed: int
