"""The Muon optimiser in single precision. PyTorch's own uses bfloat16, which is slow on most CPUs."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_POLYNOMIAL = (3.4445, -4.775, 2.0315)  # of the Newton-Schulz iteration, from Jordan et al. 2024


def _orthogonalised(matrices: Tensor) -> Tensor:
    """[matrix, row, column], with singular values brought near 1, or near sqrt(rows / columns) if tall."""
    is_tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT if is_tall else matrices
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = x @ x.mT
        x = _POLYNOMIAL[0] * x + (_POLYNOMIAL[1] * gram + _POLYNOMIAL[2] * gram @ gram) @ x
    return x.mT * (matrices.shape[1] / matrices.shape[2]) ** 0.5 if is_tall else x


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, with each update orthogonalised. Weights are [output, input, ...]; the caller sets `lr`."""

    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        """Move each matrix that has a gradient. Those of one shape are orthogonalised in one batch."""
        (group,) = self.param_groups
        by_shape = defaultdict(list)
        for matrix in (matrix for matrix in group["params"] if matrix.grad is not None):
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            by_shape[matrix.shape].append(
                (matrix, matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM))
            )
        for alike in by_shape.values():
            for (matrix, _), update in zip(
                alike, _orthogonalised(torch.stack([pull.flatten(1) for _, pull in alike])), strict=True
            ):
                matrix.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update.view_as(matrix), alpha=group["lr"])
