"""The options of `model3d`. Its schema describes them, and holds their defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BuildOptions:
    inputs: list[str]
    alignments: list[str]
    templates: list[str]
    library: bool
    templates_before: str | None
    exclude: list[str]
    network: str
    fold_model: str | None
    models: int
    starts: int
    device: str
    seed: int


@dataclass(frozen=True)
class Model3dOptions(BuildOptions):
    natives: list[str]
