"""Training TVAE on examples."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from stemloop.formats.dotbracket import PairTable
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.devices import device_of
from stemloop.models.encoders import Encoder
from stemloop.models.settings import Architecture
from stemloop.models.training import Schedule, seed_step, train
from stemloop.models.tvae import Batch, Labels, Losses, Tvae
from stemloop.predictors.tvae.batches import FEATURES, batch_arrays
from stemloop.predictors.tvae.examples import Example
from stemloop.predictors.tvae.settings import TvaeTraining
from stemloop.runtime.parallel import batches
from stemloop.structure.metrics import crossing_pairs

_VALIDATION_BATCH = 4000
_TEACHER_SHARE = 0.7
_LARGEST_WEIGHT = 4  # times the mean: an RNA that is drawn more often is learnt by heart


def new_network(architecture: Architecture, language_model: Encoder | None = None) -> Tvae:
    return Tvae(architecture, *FEATURES, language_model)


def labelled_batch(examples: Sequence[Example], device: torch.device) -> tuple[Batch, Labels]:
    def held_by(structures: Iterable[PairTable]) -> Tensor:
        held = [own[rna.candidates.i] == rna.candidates.j for rna, own in zip(examples, structures, strict=True)]
        return torch.as_tensor(np.concatenate(held), dtype=torch.float32, device=device)

    arrays = batch_arrays([example.candidates for example in examples], [example.is_complete for example in examples])
    structures = [example.structure for example in examples]
    return Batch.of(arrays, device), Labels(held_by(structures), held_by(map(crossing_pairs, structures)))


@torch.no_grad()
def validation_losses(network: Tvae, sets: Sequence[Sequence[Example]]) -> Losses:
    """The mean over the sets of each one's mean loss."""
    device, by_set = device_of(network), []
    torch.manual_seed(0)
    for examples in sets:
        parts = list(batches(examples, len, _VALIDATION_BATCH))
        losses = [[float(loss) for loss in network.losses(*labelled_batch(part, device))] for part in parts]
        by_set.append(np.average(losses, axis=0, weights=[len(part) for part in parts]))
    return Losses(*torch.tensor(np.mean(by_set, axis=0)))


def fit_network(
    network: Tvae,
    examples: Sequence[Example],
    valid: Sequence[Sequence[Example]],
    options: TvaeTraining,
    checkpoint: Checkpoint,
    teacher: Tvae | None = None,
) -> list[tuple[int, float, float]]:
    """With a `teacher`, its probabilities make up most of the target."""
    device, wanted = device_of(network), np.array([example.weight for example in examples])
    bounds = np.cumsum(np.minimum(wanted, _LARGEST_WEIGHT * wanted.mean()))
    weights = (options.alpha, options.beta, network.architecture.conditional)

    def batch_loss(step: int) -> Tensor:
        rng = seed_step(options.seed, step)
        drawn = (examples[np.searchsorted(bounds, rng.random() * bounds[-1])] for _ in range(options.batch_bases))
        batch, labels = labelled_batch(next(batches(drawn, len, options.batch_bases)), device)
        soft_truth = None
        if teacher is not None:
            with torch.no_grad():
                soft_truth = labels.forms.lerp(teacher.predict(batch, teacher.encode(batch)), _TEACHER_SHARE)
        # The latent variable comes into use only while it is cheap.
        beta = weights[1] * min(5 * step / options.steps, 1)
        return network.losses(batch, labels, soft_truth).total(weights[0], beta, weights[2])

    matrices = network.layer_matrices() if options.optimiser == "muon" else ()
    return train(
        network,
        batch_loss,
        Schedule.of(options),
        lambda: float(validation_losses(network, valid).total(*weights)),
        muon_matrices=matrices,
        checkpoint=checkpoint,
    )
