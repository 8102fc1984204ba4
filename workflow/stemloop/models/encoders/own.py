"""stemloop's own BERT-style encoder.

Normalising before each block and rotary positions let it train without a long warm-up. A convolution in each block
gives small models the neighbouring bases, which attention alone takes many steps to find. With `pairing_input`, the
loop model's pair probabilities, for the sequence as it is shown, bias each head by a strength that the head learns.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from stemloop.models.encoders.base import PAD, TOKENS, Encoder
from stemloop.structure.loop_terms import SIZE
from stemloop.structure.probabilities import PairProbabilities
from stemloop.structure.wildcards import wildcard_pairs

SIZES = ("layers", "width", "heads", "convolution", "max_length", "pairing_input", "output_width")
_OF_VERSION_1: dict[str, Any] = {"pairing_input": False, "output_width": 0}  # also within the files of other models
_UNLIKELY = 0.003  # a pair probability below this hardly draws attention


def _rotated(vectors: Tensor, turns: Tensor) -> Tensor:
    pairs = torch.view_as_complex(vectors.float().unflatten(-1, (-1, 2)))
    return torch.view_as_real(pairs * turns).flatten(-2).to(vectors.dtype)


class _Block(nn.Module):
    def __init__(self, width: int, heads: int, convolution: int, pairing_input: bool) -> None:
        super().__init__()
        self.heads = heads
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.project = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width, bias=False)
        self.expand = nn.Linear(width, 4 * width)
        self.contract = nn.Linear(4 * width, width, bias=False)
        self.pairing_strength = nn.Parameter(torch.linspace(0, 1.5, heads)[:, None, None]) if pairing_input else None
        self.mix = None
        if convolution:
            self.mix = nn.Conv2d(width, width, (1, convolution), padding=(0, convolution // 2), groups=width)
        for layer in (self.merge, self.contract):
            nn.init.normal_(layer.weight, std=0.005)

    def forward(
        self, states: Tensor, is_token: Tensor, turns: Tensor, pull: Tensor | None, with_attention: bool
    ) -> tuple[Tensor, Tensor | None]:
        seen = self.norms[0](states)
        if self.mix:
            # As a channels-last image, the states need no copy and take PyTorch's fastest path.
            local = self.mix((seen * is_token[..., None]).transpose(1, 2)[:, :, None])[:, :, 0].transpose(1, 2)
            states = states + local
            seen = seen + local
        projected = self.project(seen).unflatten(-1, (3, self.heads, -1))
        queries, keys = _rotated(projected[:, :, :2], turns).permute(2, 0, 3, 1, 4)
        values = projected[:, :, 2].transpose(1, 2)
        bias = torch.where(is_token[:, None, None], 0.0, -torch.inf)
        if pull is not None and self.pairing_strength is not None:
            bias = torch.addcmul(bias, pull[:, None], self.pairing_strength)
        attention = None
        if with_attention:
            attention = (queries / keys.shape[-1] ** 0.5 @ keys.mT + bias).softmax(-1)
            attended = attention @ values
        else:
            attended = functional.scaled_dot_product_attention(queries, keys, values, bias.to(queries.dtype))
        states = states + self.merge(attended.transpose(1, 2).flatten(2))
        return states + self.contract(functional.gelu(self.expand(self.norms[1](states)))), attention


def token_pairs(rnas: Sequence[PairProbabilities]) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """The pairs of a batch: [3, pair] for the row and the two tokens, and their probabilities."""
    places = [np.array([np.full(len(own.i), row), own.i + 1, own.j + 1], np.int32) for row, own in enumerate(rnas)]
    return np.hstack(places), np.concatenate([own.p for own in rnas], dtype=np.float32)


class OwnEncoder(Encoder):
    loop_weights: Tensor  # as `wildcard_weights` gives them

    def __init__(self, sizes: Mapping[str, Any]) -> None:
        super().__init__()
        sizes = {**_OF_VERSION_1, **sizes}
        self.description = {"kind": "stemloop"} | {key: sizes[key] for key in SIZES}
        width = sizes["width"]
        self.width = sizes["output_width"] or width
        self.heads = sizes["heads"]
        self.max_length = sizes["max_length"]
        self.embed = nn.Embedding(TOKENS, width)
        self.blocks = nn.ModuleList(
            _Block(width, self.heads, sizes["convolution"], sizes["pairing_input"]) for _ in range(sizes["layers"])
        )
        self.norm = nn.LayerNorm(width)
        # A mean over bases can tell only as many motifs apart as it has features, so the last step adds some.
        self.widen: nn.Module = nn.Identity()
        if sizes["output_width"]:
            self.widen = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, self.width))
        self.embed_pairing = nn.Linear(2, width, bias=False) if sizes["pairing_input"] else None
        if sizes["pairing_input"]:
            self.register_buffer("loop_weights", torch.ones(SIZE))

    def layer_matrices(self) -> list[Tensor]:
        return [weight for weight in (*self.blocks.parameters(), *self.widen.parameters()) if weight.dim() == 2]

    def forward(self, tokens: Tensor, with_attention: bool = False) -> tuple[Tensor, Tensor | None]:
        pairs = None
        if self.embed_pairing:
            weights, rows = self.loop_weights.double().cpu().numpy(), tokens.cpu().numpy()
            pairs = token_pairs([wildcard_pairs(row[row != PAD][1:-1], weights) for row in rows])
        states, maps = self.with_pairs(tokens, pairs, len(self.blocks) * with_attention)
        return states, torch.cat(maps, dim=1) if maps else None

    def with_pairs(
        self, tokens: Tensor, pairs: tuple[NDArray, NDArray] | None, mapped_layers: int
    ) -> tuple[Tensor, list[Tensor]]:
        """The states, and the attention of the last `mapped_layers`. `pairs` are from `token_pairs`."""
        states, pull = self.embed(tokens), None
        frequencies = torch.logspace(0, -3, states.shape[-1] // self.heads // 2, device=tokens.device)
        angles = torch.arange(tokens.shape[1], device=tokens.device)[:, None, None, None] * frequencies
        turns = torch.polar(torch.ones_like(angles), angles)
        if self.embed_pairing and pairs:
            (rows, i, j), p = (torch.as_tensor(part, device=tokens.device) for part in pairs)
            places = (rows.long() * tokens.shape[1] + end for end in (i, j))
            paired = torch.stack([p.new_zeros(tokens.numel()).index_add(0, own, p) for own in places], dim=1)
            paired = paired.view(*tokens.shape, 2)
            states = states + self.embed_pairing(2 * paired)
            pull = torch.diag_embed(((1 - paired.sum(dim=2)).clamp(min=0) / _UNLIKELY).log1p())
            pull[rows, i, j] = pull[rows, j, i] = (p / _UNLIKELY).log1p()
        maps = []
        for number, block in enumerate(self.blocks):
            states, attention = block(states, tokens != PAD, turns, pull, len(self.blocks) - number <= mapped_layers)
            maps += [] if attention is None else [attention]
        return self.widen(self.norm(states)), maps
