"""The options of `pretrain`. Its schema describes them, and holds their defaults."""

from dataclasses import dataclass

from stemloop.language.settings import Pretraining


@dataclass(frozen=True)
class CorpusOptions:
    data: list[str]
    valid: list[str]
    exclude: list[str]
    seed: int


@dataclass(frozen=True)
class PretrainOptions(Pretraining, CorpusOptions):
    start_from: str | None
    layers: int
    width: int
    heads: int
    convolution: int
    max_length: int
    pairing_input: bool
    output_width: int
