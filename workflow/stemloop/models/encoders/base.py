"""The one interface of every RNA language model."""

from abc import ABC, abstractmethod
from typing import Any

from torch import Tensor, nn

MASK, PAD, CLS, SEP = range(5, 9)  # tokens, after A, C, G, U and any other base
TOKENS = 9


class Encoder(nn.Module, ABC):
    description: dict[str, Any]  # all that `new_encoder` needs to build it again
    width: int
    heads: int  # in each layer
    max_length: int  # bases

    @abstractmethod
    def forward(self, tokens: Tensor, with_attention: bool = False) -> tuple[Tensor, Tensor | None]:
        """[RNA, token] to states [RNA, token, width], and attention [RNA, head of any layer, token, token]."""
