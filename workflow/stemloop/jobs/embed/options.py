"""The options of `embed`. Its schema describes them, and holds their defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EncoderInputs:
    inputs: list[str]
    encoder: str
    device: str


@dataclass(frozen=True)
class FeatureOptions(EncoderInputs):
    features: list[str]
    neighbours: int
    map: bool
    long_rnas: str
    seed: int


@dataclass(frozen=True)
class ZeroShotOptions(EncoderInputs):
    valid: list[str]


@dataclass(frozen=True)
class EmbedOptions(ZeroShotOptions, FeatureOptions):
    pass
