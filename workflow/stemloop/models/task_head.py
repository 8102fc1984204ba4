"""A task's head on an encoder: a few convolutions along each RNA, then a score for each base or for the whole."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from stemloop.models.encoding import Encoded

_WIDTH = 48  # channels
_KERNEL = 5  # bases
_DILATIONS = (1, 2, 6)  # one for each residual block
_DROPOUT = 0.15
_GAP = _KERNEL // 2 * max(_DILATIONS)  # empty places between RNAs, as far as one convolution reaches


class TaskHead(nn.Module):
    def __init__(self, encoder_width: int, extras: int, outputs: int, by_site: bool) -> None:
        super().__init__()
        self.by_site = by_site
        self.of_states = nn.Linear(encoder_width, _WIDTH)
        self.of_extras = nn.Linear(extras, _WIDTH)
        self.blocks = nn.ModuleList(nn.Conv1d(_WIDTH, _WIDTH, _KERNEL, padding="same", dilation=d) for d in _DILATIONS)
        self.score = nn.Linear(_WIDTH if by_site else 3 * _WIDTH + 2 * encoder_width, outputs)

    def forward(self, rnas: Sequence[Encoded], extras: Sequence[Tensor]) -> Tensor:
        """[item, output]. `extras` holds [base, feature] for each RNA."""
        lengths = [len(rna.bases) for rna in rnas]
        states = functional.dropout(torch.cat([rna.bases.float() for rna in rnas]), _DROPOUT, self.training)
        inputs = 0.5 * self.of_states(states) + self.of_extras(torch.cat([*extras]))
        # The RNAs lie end to end, with gaps that are kept empty so that none sees another.
        owner = torch.arange(len(rnas), device=states.device).repeat_interleave(states.new_tensor(lengths).long())
        places = torch.arange(len(states), device=states.device) + _GAP * owner
        hidden = inputs.new_zeros(len(states) + _GAP * len(rnas), _WIDTH).index_copy(0, places, inputs).T
        is_base = hidden.new_zeros(hidden.shape[1]).index_fill(0, places, 1)
        for block in self.blocks:
            hidden = hidden + functional.relu(block(hidden)) * is_base
        summary = hidden.T[places]
        if not self.by_site:
            pooled = (
                (own.mean(dim=0), own.amax(dim=0) / 2, own[len(own) // 2], rna.classification, seen.mean(dim=0))
                for own, seen, rna in zip(summary.split(lengths), states.split(lengths), rnas, strict=True)
            )
            summary = torch.stack([torch.cat(parts) for parts in pooled])
        return self.score(functional.dropout(summary, _DROPOUT, self.training)).float()
