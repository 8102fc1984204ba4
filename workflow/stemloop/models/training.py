"""The training loop that every network shares."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    weight_decay: float = 0.0
    decays: bool = True  # warm up over the first twentieth of the steps, then fall linearly to zero
    clip: float | None = 1.0  # the largest gradient norm
    validate_every: int | None = None  # and after the last step
    patience: int | None = None  # validations without a new best before stopping

    def rate(self, step: int) -> float:
        share = min(20 * step / self.steps, 1 - (step - 1) / self.steps) if self.decays else 1
        return self.learning_rate * share


def use_one_thread() -> None:
    """Small networks gain more from processes. Results then do not depend on the cores, and forking is safe."""
    torch.set_num_threads(1)


def train(
    model: nn.Module,
    batch_loss: Callable[[int], Tensor],
    schedule: Schedule,
    validation_loss: Callable[[], float] | None = None,
) -> list[tuple[int, float]]:
    """Minimise `batch_loss(step)` with AdamW, and return each validation as (step, loss).

    The model ends in evaluation mode, with the weights that validated best.
    """
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=schedule.weight_decay, fused=True)
    history: list[tuple[int, float]] = []
    best_loss, best_weights, since_best = math.inf, None, 0
    model.train()
    for step in range(1, schedule.steps + 1):
        optimiser.param_groups[0]["lr"] = schedule.rate(step)
        optimiser.zero_grad()
        batch_loss(step).backward()
        if schedule.clip:
            nn.utils.clip_grad_norm_(model.parameters(), schedule.clip, foreach=True)
        optimiser.step()
        if validation_loss and (step % (schedule.validate_every or schedule.steps) == 0 or step == schedule.steps):
            model.eval()
            with torch.no_grad():
                history.append((step, validation_loss()))
            model.train()
            since_best += 1
            if history[-1][1] < best_loss:
                best_loss, best_weights, since_best = history[-1][1], copy.deepcopy(model.state_dict()), 0
            if since_best == schedule.patience:
                break
    if best_weights is not None:
        model.load_state_dict(best_weights)
    model.eval()
    return history
