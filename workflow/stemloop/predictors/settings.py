"""The settings that decide a fold. The config reference describes each field."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FoldSettings:
    method: str
    model: str | None
    families: list[str]
    style: str
    decoder: str
    phi: float | None
    gamma: float | None
    samples: int
    window: int
    probe: str
    rescale_reactivities: bool
    device: str
    seed: int
