"""The settings of networks and their training. The config reference describes each field."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Training:
    steps: int
    learning_rate: float
    weight_decay: float
    validate_every: int
    patience: int | None
    device: str
    processes: int
    seed: int


@dataclass(frozen=True)
class Architecture:
    """The sizes and variants of a TVAE, as its file stores them."""

    width: int
    pair_width: int
    heads: int
    encoder_layers: int
    decoder_layers: int
    decoder_width: int
    latent_width: int
    span: int
    span_growth: float
    dropout: float
    conditional: bool
    messages: bool
    crossing: bool
    loss: str  # "softmax" for each base, or "mae" of a sigmoid for each pair


EMPTY_PLACE = 5  # between the RNAs of a TVAE's batch; it follows A, C, G, U and any other base
LETTER_FEATURES = 5 * (EMPTY_PLACE + 1)  # a base and two to each side
