"""The options of `train`. Its schema describes them, and holds their defaults."""

from dataclasses import dataclass

from stemloop.models.settings import Architecture
from stemloop.predictors.tvae.settings import TvaeTraining


@dataclass(frozen=True)
class ExampleOptions:
    data: list[str]
    weights: list[float]
    valid: list[str]
    profile_data: list[str]
    max_length: int
    start_from: str | None
    loop_parameters: str | None
    loop_model: bool
    homology: bool
    candidates: str
    seed: int


@dataclass(frozen=True)
class FitOptions(TvaeTraining, Architecture, ExampleOptions):
    embedding: str


@dataclass(frozen=True)
class Ablation:
    """A key that is None stays as in the main model."""

    alpha: float | None
    beta: float | None
    embedding: str | None
    homology: bool | None
    loop_model: bool | None


@dataclass(frozen=True)
class TrainOptions(FitOptions):
    ablations: list[Ablation]
    compress: bool
    student_layers: int
    student_width: int
    student_steps: int | None
    prune: float
