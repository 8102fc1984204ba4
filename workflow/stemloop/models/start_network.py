"""A dilated convolutional network that scores each base of a strand as the start of a read."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from stemloop.models.training import Schedule, train, use_one_thread

_WIDTH = 32  # channels
_DILATIONS = (1, 2, 4, 8, 1)  # one for each residual block
_DROPOUT = 0.1
_REACH = 20  # bases on each side that bear on a score
_PIECE = 256  # bases among which the loss asks where reads start
_PIECES_PER_BATCH = 12
_EPOCHS = 20  # set the number of steps, within the two bounds below
_FEWEST_STEPS = 100
_MOST_STEPS = 1500
_HELD_OUT_EVERY = 10  # one piece in so many is kept aside to scale the scores
_TEMPERINGS = np.linspace(0, 1.2, 25)  # the scales tried on those pieces


class StartNetwork(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = nn.Conv1d(channels, _WIDTH, 7, padding="same")
        self.blocks = nn.ModuleList(nn.Conv1d(_WIDTH, _WIDTH, 3, padding=step, dilation=step) for step in _DILATIONS)
        self.last = nn.Conv1d(_WIDTH, 1, 1)
        self.linear = nn.Conv1d(channels, 1, 2 * _REACH + 1, padding="same")
        self.tempering = 1.0
        for layer in (self.last, self.linear):
            nn.init.zeros_(layer.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        """(batch, channels, length) to log rates (batch, length)."""
        hidden = self.first(inputs)
        for block in self.blocks:
            hidden = hidden + block(functional.dropout1d(functional.relu(hidden), _DROPOUT, self.training))
        return self.tempering * (self.last(functional.relu(hidden)) + 0.2 * self.linear(inputs))[:, 0]

    @torch.no_grad()
    def score(self, inputs: NDArray[np.float32]) -> NDArray[np.float64]:
        return self(torch.from_numpy(inputs)[None])[0].double().numpy()


def fit_start_network(inputs: NDArray[np.float32], counts: NDArray, expected: NDArray, seed: int) -> StartNetwork:
    """Fit to genes that lie end to end. `expected` is without bias, and 0 at bases that are only context.

    The loss asks where the reads of a short piece start within it, so no gene's level has to be learnt. A tenth of
    the pieces are kept aside to scale the scores, down to nothing if the network has learnt only noise.
    """
    use_one_thread()
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    scored = np.flatnonzero(expected > 0)
    is_held_out = np.zeros(len(counts), np.bool_)
    is_held_out[scored] = (np.arange(len(scored)) // _PIECE + seed) % _HELD_OUT_EVERY == 0
    learnt = scored[~is_held_out[scored]] if not is_held_out[scored].all() else scored
    features, reads, due = (torch.as_tensor(values, dtype=torch.float32) for values in (inputs, counts, expected))
    held_out = torch.from_numpy(is_held_out)
    offsets = np.arange(-_PIECE // 2 - _REACH, _PIECE // 2 + _REACH)
    network = StartNetwork(len(inputs))

    def pieces(centres: NDArray, of_held_out: bool) -> tuple[Tensor, Tensor, Tensor]:
        places = torch.from_numpy((centres[:, None] + offsets).clip(0, len(counts) - 1))
        scores = network(features[:, places].transpose(0, 1))[:, _REACH:-_REACH]
        inner = places[:, _REACH:-_REACH]
        is_used = (held_out[inner] == of_held_out) & (due[inner] > 0)
        return scores, torch.log(due[inner] * is_used + 1e-12), reads[inner] * is_used

    def loss(scores: Tensor, log_due: Tensor, seen: Tensor) -> Tensor:
        return -(seen * torch.log_softmax(scores + log_due, dim=1)).mean()

    steps = int(np.clip(_EPOCHS * len(learnt) // (_PIECE * _PIECES_PER_BATCH), _FEWEST_STEPS, _MOST_STEPS))
    train(
        network,
        lambda _: loss(*pieces(rng.choice(learnt, _PIECES_PER_BATCH), False)),
        Schedule(steps, 0.01, weight_decay=1.0),
    )
    if is_held_out.any():
        with torch.no_grad():
            scores, log_due, seen = pieces(np.flatnonzero(is_held_out)[:: _PIECE // 2], True)
            network.tempering = float(min(_TEMPERINGS, key=lambda factor: loss(factor * scores, log_due, seen).item()))
    return network
