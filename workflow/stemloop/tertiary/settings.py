"""The settings of training the geometry network. The config reference describes each field."""

from dataclasses import dataclass

from stemloop.models.settings import Training


@dataclass(frozen=True)
class GeometryTraining(Training):
    crop: int
    batch_pairs: int
