"""The convolutional variational autoencoder of VAE-GMM, over one-hot k-mers."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from stemloop.models.training import Schedule, train, use_one_thread

_FILTERS = (64, 32, 16)
_HELD_OUT_SHARE = 0.2
_BATCH_FOR_ENCODING = 4096
_VALIDATION_DRAWS = 2000  # held-out k-mers are repeated or cut to this number
_LIFT = 4.0  # keeps logits positive on their way through the ReLUs


def _convolutions(channels: tuple[int, ...]) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for before, after in pairwise(channels):
        layers += [nn.Conv1d(before, after, 3, padding=1), nn.ReLU()]
    return layers


class KmerVae(nn.Module):
    def __init__(self, k: int, latent_dimensions: int) -> None:
        super().__init__()
        flat = _FILTERS[-1] * k
        self.encoder = nn.Sequential(
            *_convolutions((4, *_FILTERS)), nn.Flatten(), nn.Linear(flat, 2 * latent_dimensions)
        )
        unflatten = nn.Unflatten(1, (_FILTERS[-1], k))
        logits = _convolutions((*_FILTERS[::-1], 4))[:-1]
        self.decoder = nn.Sequential(nn.Linear(latent_dimensions, flat), nn.ReLU(), unflatten, *logits)

    @torch.no_grad()
    def latent_means(self, one_hot: NDArray[np.float32]) -> NDArray[np.float64]:
        batches = torch.from_numpy(one_hot).split(_BATCH_FOR_ENCODING)
        return torch.cat([self.encoder(batch).chunk(2, dim=1)[0] for batch in batches]).double().numpy()

    def loss(self, kmers: Tensor, generator: torch.Generator | None = None) -> Tensor:
        """Binary cross-entropy plus KL divergence, for each of (batch, 4, k) k-mers on average."""
        mean, log_variance = self.encoder(kmers).chunk(2, dim=1)
        logits = self.decoder(mean + torch.randn(mean.shape, generator=generator) * torch.exp(log_variance / 2))
        divergence = (mean**2 + log_variance.exp() - 1 - log_variance).sum() / 2
        return (functional.binary_cross_entropy_with_logits(logits, kmers, reduction="sum") + divergence) / len(kmers)


@dataclass(frozen=True)
class FittedVae:
    model: KmerVae
    held_out_loss: float


def _batch_size_and_schedule(name: str, examples: int) -> tuple[int, Schedule]:
    """The batch size and the schedule."""
    if name == "paper":
        return 32, Schedule(100 * -(-examples // 32), 1e-3, decays=False, clip=None)
    return 32, Schedule(int(np.clip(examples // 8, 190, 1000)), 4e-3)


def fit_vae(one_hot: NDArray[np.float32], latent_dimensions: int, recipe: str, seed: int) -> FittedVae:
    """Train on 80% of the (n, 4, k) k-mers. `recipe` is "fast" or the authors', "paper"."""
    use_one_thread()
    torch.manual_seed(seed)
    kmers = torch.from_numpy(one_hot)
    order = torch.randperm(len(one_hot))
    held_out, learnt = order.tensor_split([max(round(_HELD_OUT_SHARE * len(order)), 1)])
    model = KmerVae(kmers.shape[2], latent_dimensions)
    if recipe == "fast":
        _start_as_probabilistic_pca(model, kmers[learnt])
    batch_size, schedule = _batch_size_and_schedule(recipe, len(learnt))
    batches = (batch for _ in range(schedule.steps) for batch in learnt[torch.randperm(len(learnt))].split(batch_size))

    def validation_loss() -> float:
        # A small set is gone through several times, as each pass draws other latent values.
        draws = held_out.repeat(-(-_VALIDATION_DRAWS // len(held_out)))[:_VALIDATION_DRAWS]
        return model.loss(kmers[draws], torch.Generator().manual_seed(seed)).item()

    history = train(model, lambda _: model.loss(kmers[next(batches)]), schedule, validation_loss)
    return FittedVae(model, history[-1][-1])


@torch.no_grad()
def _start_as_probabilistic_pca(model: KmerVae, kmers: Tensor) -> None:
    """Set the weights to the best linear VAE, which has a closed form (Tipping and Bishop 1999).

    From random weights the decoder first learns to ignore the latent variable, and spends most epochs recovering.
    Here the convolutions pass the four base channels through, and their other channels learn what is not linear.
    """
    to_latent = model.encoder[-1]
    from_latent = model.decoder[0]
    flat = kmers.flatten(1)
    assert isinstance(to_latent, nn.Linear) and isinstance(from_latent, nn.Linear)
    convolutions = [layer for layer in model.modules() if isinstance(layer, nn.Conv1d)]
    for layer in convolutions:
        assert layer.bias is not None
        nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
        layer.weight[:4] = 0
        layer.bias[:4] = 0
        layer.weight[range(4), range(4), 1] = 1
    dimensions = from_latent.in_features
    width = flat.shape[1]
    # A transcript's k-mers have the same make-up at every position, and only spike-ins need one for each.
    by_position = kmers.mean(dim=0)
    overall = kmers.mean(dim=(0, 2))[:, None]
    differs = (by_position - overall).abs() > 2 / len(kmers) ** 0.5
    means = torch.where(differs.any(), by_position, overall).flatten().clamp(1e-3, 1 - 1e-3)
    spreads = (means * (1 - means)).sqrt()
    variances, directions = torch.linalg.eigh(((flat - means) / spreads).T.cov().nan_to_num())
    variances = variances[-dimensions:].clamp(min=1.01)
    directions = directions[:, -dimensions:]
    loadings = directions * (variances - 1).sqrt()

    to_latent.weight.zero_()
    to_latent.weight[:dimensions, :width] = (loadings / variances / spreads[:, None]).T
    to_latent.bias.copy_(torch.cat([-to_latent.weight[:dimensions, :width] @ means, -variances.log()]))
    from_latent.weight *= 0.5
    from_latent.weight[:width] = loadings / spreads[:, None]
    from_latent.bias[:width] = torch.logit(means) + _LIFT
    convolutions[-1].bias.fill_(-_LIFT)  # type: ignore[union-attr]
