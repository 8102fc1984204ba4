"""The training loop that every network shares."""

import copy
import logging
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from stemloop.models.checkpoints import Checkpoint, Progress
from stemloop.models.muon import Muon
from stemloop.models.settings import Training

log = logging.getLogger(__name__)

_PRETRAINED_SHARE = 0.1


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to train. Lengths count optimiser steps."""

    steps: int
    learning_rate: float
    weight_decay: float = 0.0
    decays: bool = True  # warm up over the first twentieth of the steps, then fall linearly to zero
    clip: float | None = 1.0  # the largest gradient norm
    validate_every: int | None = None  # and after the last step
    patience: int | None = None  # validations without a new best before stopping

    @classmethod
    def of(cls, settings: Training) -> "Schedule":
        """The schedule that a config section asks for."""
        return cls(
            settings.steps,
            settings.learning_rate,
            settings.weight_decay,
            validate_every=settings.validate_every,
            patience=settings.patience,
        )

    def rate(self, step: int) -> float:
        """The learning rate at `step`, which counts from 1."""
        share = min(20 * step / self.steps, 1 - (step - 1) / self.steps) if self.decays else 1
        return self.learning_rate * share


def use_one_thread() -> None:
    """Small networks gain more from processes. Results then do not depend on the cores, and forking is safe."""
    torch.set_num_threads(1)


def process_rank() -> int:
    """This process's number under torchrun, else 0."""
    return distributed.get_rank() if distributed.is_initialized() else 0


def seed_step(seed: int, step: int) -> np.random.Generator:
    """Seed PyTorch for this step and process, and return a generator for the step's other draws."""
    rng = np.random.default_rng([seed, step, process_rank()])
    torch.manual_seed(rng.integers(2**31))
    return rng


class _Objective(nn.Module):
    """A model with its loss as `forward`, the only call that DistributedDataParallel watches."""

    def __init__(self, model: nn.Module, batch_loss: Callable[[int], Tensor]) -> None:
        super().__init__()
        self.model = model
        self.batch_loss = batch_loss

    def forward(self, step: int) -> Tensor:
        return self.batch_loss(step)


def _across_processes(model: nn.Module, batch_loss: Callable[[int], Tensor]) -> Callable[[int], Tensor]:
    """Under torchrun, a loss whose backward pass leaves every process with the mean gradient."""
    if not distributed.is_initialized():
        return batch_loss
    # An ablation leaves some layers out of the loss, and a batch may do so in one process only.
    return DistributedDataParallel(_Objective(model, batch_loss), find_unused_parameters=True)


def _agreed(loss: float) -> float:
    """The first process's value, so that all stop at the same step."""
    values = [loss]
    if distributed.is_initialized():
        distributed.broadcast_object_list(values)
    return values[0]


def train(
    model: nn.Module,
    batch_loss: Callable[[int], Tensor],
    schedule: Schedule,
    validation_loss: Callable[[], float] | None = None,
    *,
    muon_matrices: Collection[Tensor] = (),
    pretrained: Collection[Tensor] = (),
    checkpoint: Checkpoint | None = None,
) -> list[tuple[int, float, float]]:
    """Minimise `batch_loss(step)`, and return each validation as (step, mean training loss, validation loss).

    AdamW moves all but the `muon_matrices`, and `pretrained` weights at a tenth of the rate.
    The model ends in evaluation mode, with the weights that validated best.
    A resumed run equals an unbroken one if `batch_loss` draws its randomness from the step.
    Both losses are scalars. Under torchrun, all processes start from the first one's weights and average gradients.
    """
    apart = {*map(id, muon_matrices), *map(id, pretrained)}
    others = [parameter for parameter in model.parameters() if id(parameter) not in apart]
    groups: list[dict[str, Any]] = [{"params": others}, {"params": list(pretrained), "share": _PRETRAINED_SHARE}]
    optimisers: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)
    ]
    optimisers += [Muon(muon_matrices, schedule.weight_decay)] if muon_matrices else []
    progress = checkpoint.restore(model, optimisers) if checkpoint else Progress()
    objective = _across_processes(model, batch_loss)
    losses: list[float] = []
    device = others[0].device.type
    if progress.step:
        log.info("resuming after step %d", progress.step)
    while progress.step < schedule.steps and progress.validations_since_best != schedule.patience:
        progress.step += 1
        if not model.training:
            model.train()
        model.zero_grad()
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda" and torch.cuda.is_bf16_supported(False)):
            loss = objective(progress.step)
        loss.backward()
        losses.append(loss.item())
        if schedule.clip:
            nn.utils.clip_grad_norm_(model.parameters(), schedule.clip, foreach=True)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = schedule.rate(progress.step) * group.get("share", 1)
            optimiser.step()
        if validation_loss and (
            progress.step % (schedule.validate_every or schedule.steps) == 0 or progress.step == schedule.steps
        ):
            model.eval()
            with torch.no_grad():
                progress.history.append((progress.step, sum(losses) / len(losses), _agreed(validation_loss())))
            log.info("step %d: training loss %.4f, validation loss %.4f", *progress.history[-1])
            losses = []
            if progress.validations_since_best == 0:
                progress.best_weights = copy.deepcopy(model.state_dict())
            if checkpoint and process_rank() == 0:
                checkpoint.save(progress, model, optimisers)
    if progress.best_weights:
        model.load_state_dict(progress.best_weights)
    model.eval()
    return progress.history
