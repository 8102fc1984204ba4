"""The settings of training a TVAE. The config reference describes each field."""

from dataclasses import dataclass

from stemloop.models.settings import Training


@dataclass(frozen=True)
class TvaeTraining(Training):
    alpha: float
    beta: float
    batch_bases: int
    optimiser: str
