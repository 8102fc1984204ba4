"""The settings of pre-training. The config reference describes each field."""

from dataclasses import dataclass

from stemloop.models.settings import Training


@dataclass(frozen=True)
class Pretraining(Training):
    masking: str
    objectives: list[str]
    simulated_share: float
    batch: int
    optimiser: str
