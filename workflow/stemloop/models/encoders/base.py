"""The one interface of every RNA language model."""

from abc import ABC, abstractmethod
from typing import Any

from torch import Tensor, nn

# Tokens, after A, C, G, U and any other base.
MASK = 5  # a base to be guessed
PAD = 6  # fills a batch's shorter rows
CLS = 7  # starts an RNA
SEP = 8  # ends it
TOKENS = 9


class Encoder(nn.Module, ABC):
    description: dict[str, Any]  # all that `new_encoder` needs to build it again
    width: int
    heads: int  # in each layer
    max_length: int  # bases

    @abstractmethod
    def forward(self, tokens: Tensor, with_attention: bool = False) -> tuple[Tensor, Tensor | None]:
        """[RNA, token] to states [RNA, token, width], and attention [RNA, head of any layer, token, token]."""
