"""The options of `fit_geometry`. Its schema describes them, and holds their defaults."""

from dataclasses import dataclass

from stemloop.tertiary.settings import GeometryTraining


@dataclass(frozen=True)
class FitGeometryOptions(GeometryTraining):
    data: list[str]
    valid: list[str]
    fold_model: str | None
    encoder: str
    width: int
    blocks: int
