"""A transformer layer over bases, joined to a layer over their candidate pairs."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

_LARGEST_LOGIT = 25


class Graph(NamedTuple):
    """RNAs end to end, with two empty places after each, and their candidate pairs."""

    owner: Tensor  # [place]: its RNA
    position: Tensor  # within its RNA; -1 where it is empty
    lengths: Tensor  # [RNA]
    i: Tensor  # [pair]
    j: Tensor
    inner: Tensor  # the pair (i + 1, j - 1), or one past the last pair
    outer: Tensor

    def keep_pairs(self, kept: Tensor) -> "Graph":
        renumbered = torch.cat([torch.where(kept, kept.long().cumsum(0) - 1, kept.sum()), kept.sum()[None]])
        return self._replace(
            i=self.i[kept], j=self.j[kept], inner=renumbered[self.inner[kept]], outer=renumbered[self.outer[kept]]
        )

    def repeat(self, copies: int) -> "Graph":
        places = self.owner.shape[0]
        pairs = self.i.shape[0]

        def shifted(index: Tensor, size: int) -> Tensor:
            return (index + size * torch.arange(copies, device=index.device)[:, None]).flatten()

        inner, outer = (
            torch.where(n.repeat(copies) == pairs, copies * pairs, shifted(n, pairs)) for n in (self.inner, self.outer)
        )
        owner = shifted(self.owner, self.lengths.shape[0])
        i = shifted(self.i, places)
        j = shifted(self.j, places)
        return Graph(owner, self.position.repeat(copies), self.lengths.repeat(copies), i, j, inner, outer)

    def to_bases(self, of_i: Tensor, of_j: Tensor) -> Tensor:
        """For each place, the sums over its pairs as the 5' base and as the 3' base, side by side."""
        empty = of_i.new_zeros(self.owner.shape[0], of_i.shape[1])
        return torch.cat([empty.index_add(0, self.i, of_i), empty.index_add(0, self.j, of_j)], dim=1)


class Beliefs(NamedTuple):
    """A softmax for each base, over its candidate pairs and staying unpaired (whose logit is 0)."""

    logits: Tensor
    at_i: Tensor  # [pair]: its probability as its 5' base sees it
    at_j: Tensor
    unpaired: Tensor  # [place]

    @classmethod
    def of(cls, logits: Tensor, graph: Graph) -> "Beliefs":
        logits = logits.float().clamp(max=_LARGEST_LOGIT)
        odds = logits.exp()
        unpaired = 1 / odds.new_ones(graph.owner.shape[0]).index_add(0, graph.i, odds).index_add(0, graph.j, odds)
        return cls(logits, odds * unpaired[graph.i], odds * unpaired[graph.j], unpaired)

    @torch.no_grad()
    def pair_context(self, graph: Graph) -> Tensor:
        """What a pair should know of its rivals, and of helices that start or end within it, which it would cross."""
        balance = graph.to_bases(self.at_i[:, None], self.at_j[:, None]).diff(dim=1)[:, 0].double().cumsum(0)
        unbalanced = (balance[graph.j - 1] - balance[graph.i]).float().abs().log1p()
        return torch.stack([self.at_i, self.at_j, self.unpaired[graph.i], self.unpaired[graph.j], unbalanced], dim=1)


def _blocks(values: Tensor, block: int) -> Tensor:
    count = (values.shape[0] + block - 1) // block
    padded = functional.pad(values, (0, 0) * (values.dim() - 1) + (0, count * block - values.shape[0]))
    return padded.reshape(count, block, *values.shape[1:])


def _block_neighbourhoods(values: Tensor, block: int) -> Tensor:
    """[block, 3 * block, ...]: each block of places with the one before and the one after."""
    blocks = functional.pad(_blocks(values, block), (0, 0) * values.dim() + (1, 1))
    return torch.cat([blocks[:-2], blocks[1:-1], blocks[2:]], dim=1)


def attention_mask(graph: Graph, span: int, growth: float) -> Tensor:
    """[block, 1, query, key]: 0 where a base may attend, in its own RNA and within min(span, 1 + growth * position)."""
    block = span if torch.compiler.is_exporting() else min(span, int(graph.lengths.max()))
    keys = _block_neighbourhoods((graph.owner + 1) * (graph.position >= 0), block)
    reach = _blocks((1 + growth * graph.position).clamp(max=span), block)[:, :, None]
    distance = _offsets(block, keys.device).abs()
    is_seen = (keys[:, block:-block, None] == keys[:, None]) & (distance <= reach) | (distance == 0)
    return torch.where(is_seen, 0.0, -1e4)[:, None]


def _offsets(block: int, device: torch.device) -> Tensor:
    return torch.arange(-block, 2 * block, device=device) - torch.arange(block, device=device)[:, None]


class SpanAttention(nn.Module):
    """Attention with a relative position bias, computed in blocks so that its cost is linear in length."""

    def __init__(self, width: int, heads: int, span: int) -> None:
        super().__init__()
        self.heads = heads
        self.span = span
        self.project = nn.Linear(width, 3 * width, bias=False)
        self.merge = nn.Linear(width, width, bias=False)
        slopes = torch.linspace(0, 4 / span, heads)[:, None]  # heads start with different reaches
        self.bias = nn.Parameter(-slopes * torch.arange(-span, span + 1).abs())

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        block = mask.shape[2]
        queries, *others = self.project(states).unflatten(1, (3, self.heads, -1)).unbind(1)
        keys, values = (_block_neighbourhoods(part, block).transpose(1, 2) for part in others)
        bias = self.bias[:, _offsets(block, mask.device).clamp(-self.span, self.span) + self.span]
        attended = functional.scaled_dot_product_attention(
            _blocks(queries, block).transpose(1, 2), keys, values, bias + mask
        )
        return self.merge(attended.transpose(1, 2).flatten(2).flatten(0, 1)[: states.shape[0]])


def with_neighbours(states: Tensor, reach: int) -> Tensor:
    """[place, width] to [place, (2 * reach + 1) * width]: each state beside its neighbours'. The ends wrap around."""
    return torch.cat([torch.cat([states[-shift:], states[:-shift]]) for shift in range(-reach, reach + 1)], dim=1)


class Layer(nn.Module):
    """Bases attend to each other. With `messages`, pairs also hear from their helix and report back to their bases."""

    def __init__(self, width: int, pair_width: int, heads: int, span: int, messages: bool) -> None:
        super().__init__()
        self.reach = int(messages)
        self.norms = nn.ModuleList(nn.LayerNorm(size) for size in (width, width, width, pair_width))
        self.attention = SpanAttention(width, heads, span)
        hidden = (2 if messages else 4) * width
        self.expand = nn.Linear((1 + 2 * self.reach) * width, hidden)
        self.contract = nn.Linear(hidden, width, bias=False)
        self.to_ends = nn.Linear(width, 2 * pair_width, bias=False)
        self.score = nn.Linear(pair_width, 1)
        self.helix = nn.Linear((1 + 2 * self.reach) * pair_width + 5 * self.reach, 2 * pair_width)
        self.from_helix = nn.Linear(2 * pair_width, pair_width, bias=False)
        if messages:
            self.from_pairs = nn.Linear(2 * pair_width, width, bias=False)
            self.from_whole = nn.Linear(width, width, bias=False)
            nn.init.zeros_(self.from_whole.weight)
        for layer in (self.attention.merge, self.contract, self.from_helix):
            nn.init.zeros_(layer.weight)

    def update_bases(self, bases: Tensor, pairs: Tensor, beliefs: Beliefs, graph: Graph, mask: Tensor) -> Tensor:
        if self.reach:
            bases = bases + self.from_pairs(
                graph.to_bases(pairs * beliefs.at_i.detach()[:, None], pairs * beliefs.at_j.detach()[:, None])
            )
        bases = bases + self.attention(self.norms[0](bases), mask)
        states = self.norms[1](bases) * (graph.position >= 0)[:, None]
        bases = bases + self.contract(functional.silu(self.expand(with_neighbours(states, self.reach))))
        if self.reach:
            wholes = (
                states.new_zeros(graph.lengths.shape[0], states.shape[1]).index_add(0, graph.owner, states)
                / graph.lengths[:, None]
            )
            bases = bases + self.from_whole(wholes).index_select(0, graph.owner)
        return bases

    def update_pairs(self, bases: Tensor, pairs: Tensor, beliefs: Beliefs, graph: Graph) -> tuple[Tensor, Tensor]:
        """The pairs' new states, and their scores."""
        as_i, as_j = self.to_ends(self.norms[2](bases)).chunk(2, dim=1)
        pairs = pairs + as_i.index_select(0, graph.i) + as_j.index_select(0, graph.j)
        heard = self.norms[3](pairs)
        if self.reach:
            padded = functional.pad(heard, (0, 0, 0, 1))
            neighbours = [padded.index_select(0, graph.inner), padded.index_select(0, graph.outer)]
            heard = torch.cat([heard, *neighbours, beliefs.pair_context(graph)], dim=1)
        pairs = pairs + self.from_helix(functional.silu(self.helix(heard)))
        return pairs, self.score(pairs)[:, 0]
