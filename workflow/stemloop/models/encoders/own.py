"""stemloop's own BERT-style encoder.

Normalising before each block and rotary positions let it train without a long warm-up. A convolution in each block
gives small models the neighbouring bases, which attention alone takes many steps to find.
"""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from stemloop.models.encoders.base import PAD, TOKENS, Encoder

SIZES = ("layers", "width", "heads", "convolution", "max_length")


def _rotated(vectors: Tensor, turns: Tensor) -> Tensor:
    pairs = torch.view_as_complex(vectors.float().unflatten(-1, (-1, 2)))
    return torch.view_as_real(pairs * turns).flatten(-2).to(vectors.dtype)


class _Block(nn.Module):
    def __init__(self, width: int, heads: int, convolution: int) -> None:
        super().__init__()
        self.heads = heads
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.project = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width, bias=False)
        self.expand = nn.Linear(width, 4 * width)
        self.contract = nn.Linear(4 * width, width, bias=False)
        self.mix = None
        if convolution:
            self.mix = nn.Conv2d(width, width, (1, convolution), padding=(0, convolution // 2), groups=width)
        for layer in (self.merge, self.contract):
            nn.init.normal_(layer.weight, std=0.005)

    def forward(self, states: Tensor, is_token: Tensor, turns: Tensor, maps: list[Tensor] | None) -> Tensor:
        seen = self.norms[0](states)
        if self.mix:
            # As a channels-last image, the states need no copy and take PyTorch's fastest path.
            local = self.mix((seen * is_token[..., None]).transpose(1, 2)[:, :, None])[:, :, 0].transpose(1, 2)
            states = states + local
            seen = seen + local
        projected = self.project(seen).unflatten(-1, (3, self.heads, -1))
        queries, keys = _rotated(projected[:, :, :2], turns).permute(2, 0, 3, 1, 4)
        values = projected[:, :, 2].transpose(1, 2)
        mask = is_token[:, None, None]
        if maps is not None:
            maps.append((queries @ keys.mT / keys.shape[-1] ** 0.5).masked_fill(~mask, -torch.inf).softmax(-1))
        attended = functional.scaled_dot_product_attention(queries, keys, values, mask)
        states = states + self.merge(attended.transpose(1, 2).flatten(2))
        return states + self.contract(functional.gelu(self.expand(self.norms[1](states))))


class OwnEncoder(Encoder):
    def __init__(self, sizes: Mapping[str, Any]) -> None:
        super().__init__()
        self.description = {"kind": "stemloop"} | {key: sizes[key] for key in SIZES}
        self.width = sizes["width"]
        self.heads = sizes["heads"]
        self.max_length = sizes["max_length"]
        self.embed = nn.Embedding(TOKENS, self.width)
        self.blocks = nn.ModuleList(
            _Block(self.width, self.heads, sizes["convolution"]) for _ in range(sizes["layers"])
        )
        self.norm = nn.LayerNorm(self.width)

    def layer_matrices(self) -> list[Tensor]:
        return [weight for weight in self.blocks.parameters() if weight.dim() == 2]

    def forward(self, tokens: Tensor, with_attention: bool = False) -> tuple[Tensor, Tensor | None]:
        frequencies = torch.logspace(0, -3, self.width // self.heads // 2, device=tokens.device)
        angles = torch.arange(tokens.shape[1], device=tokens.device)[:, None, None, None] * frequencies
        turns = torch.polar(torch.ones_like(angles), angles)
        is_token = tokens != PAD
        states = self.embed(tokens)
        maps = list[Tensor]() if with_attention else None
        for block in self.blocks:
            states = block(states, is_token, turns, maps)
        return self.norm(states), torch.cat(maps, dim=1) if maps else None
