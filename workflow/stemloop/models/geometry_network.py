"""A network over all pairs of residues, which predicts the distributions of their distances and orientations."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

CODES = 5  # embeddings of each pair
OFFSET_CODES = 48  # the values that each can take
_DILATIONS = (1, 2, 4)
_DROPOUT = 0.1


class PairInputs(NamedTuple):
    of_bases: Tensor  # [residue, feature]
    codes: Tensor  # [i, j, code]
    values: Tensor  # [i, j, feature]

    def crop(self, stretch: slice) -> "PairInputs":
        return PairInputs(self.of_bases[stretch], self.codes[stretch, stretch], self.values[stretch, stretch])


class _Block(nn.Module):
    """A convolution follows helices, and a product over every third residue keeps distances consistent."""

    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        half = width // 2
        self.norms = nn.ModuleList(nn.LayerNorm(size) for size in (width, width, half))
        self.spread = nn.Conv2d(width, width, 3, padding=dilation, dilation=dilation)
        self.after_spread = nn.Linear(width, width)
        self.after_product = nn.Linear(half, width)
        self.factors = nn.Linear(width, 3 * half)
        for layer in (self.after_spread, self.after_product):
            nn.init.normal_(layer.weight, std=0.02)

    def _channel_dropout(self, change: Tensor) -> Tensor:
        return change * functional.dropout(change.new_ones(change.shape[-1]), _DROPOUT, self.training)

    def forward(self, pairs: Tensor) -> Tensor:
        spread = self.spread(self.norms[0](pairs)[None].permute(0, 3, 1, 2))[0].permute(1, 2, 0)
        pairs = pairs + self._channel_dropout(self.after_spread(functional.silu(spread)))
        left, right, gate = self.factors(self.norms[1](pairs)).permute(2, 0, 1).contiguous().chunk(3)
        gate = (2 * gate - 2).sigmoid()
        product = ((left * gate) @ right / (gate.sum(dim=2, keepdim=True) + 1)).permute(1, 2, 0)
        return pairs + self._channel_dropout(self.after_product(self.norms[2](product)))


class GeometryNetwork(nn.Module):
    def __init__(self, width: int, blocks: int, base_features: int, pair_features: int, outputs: int) -> None:
        super().__init__()
        self.of_bases = nn.Sequential(
            nn.Conv1d(base_features, width, 5, padding="same"),
            nn.SiLU(),
            nn.Conv1d(width, 2 * width, 3, padding="same"),
        )
        self.of_codes = nn.EmbeddingBag.from_pretrained(
            0.2 * torch.randn(CODES * OFFSET_CODES, width), False, mode="sum"
        )
        self.of_values = nn.Linear(pair_features, width)
        self.blocks = nn.ModuleList(_Block(width, _DILATIONS[k % len(_DILATIONS)]) for k in range(blocks))
        self.mirror = nn.Linear(width, width)
        self.norm = nn.LayerNorm(width)
        self.predict = nn.Linear(width, outputs)

    def layer_matrices(self) -> list[Tensor]:
        return [weight for weight in self.blocks.parameters() if weight.dim() > 1]

    def forward(self, inputs: PairInputs) -> Tensor:
        """[i, j, width]. `predict` turns the states into logits."""
        as_i, as_j = self.of_bases(inputs.of_bases.T).T.chunk(2, dim=1)
        codes = inputs.codes.long() + OFFSET_CODES * torch.arange(CODES, device=as_i.device)
        pairs = self.of_codes(codes.flatten(0, 1)).unflatten(0, codes.shape[:2])
        pairs = pairs + self.of_values(inputs.values) + as_i[:, None] + as_j
        for number, block in enumerate(self.blocks):
            if number == len(self.blocks) // 2:
                pairs = pairs + self.mirror(pairs).transpose(0, 1)
            pairs = block(pairs)
        return self.norm(pairs)
