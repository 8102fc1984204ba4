"""Training the geometry network on solved chains."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from stemloop.datasets.mutation import simulated_relative
from stemloop.formats.alphabet import UNKNOWN
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.geometry_network import PairInputs
from stemloop.models.training import Schedule, seed_step, train
from stemloop.runtime.parallel import batches
from stemloop.tertiary.geometry import BIN_DISTANCES
from stemloop.tertiary.pairing import Pairing
from stemloop.tertiary.predictor import GeometryModel, split_logits
from stemloop.tertiary.settings import GeometryTraining

_ORIENTED_WITHIN = np.searchsorted(BIN_DISTANCES, 30)  # farther apart, orientations are noise
_SCORED_SHARE = 0.3  # of `batch_pairs`: the most pairs of one chain that enter the loss
_MOST_MUTATED = 0.8  # changes a base
_LONGEST_VALIDATED, _PAIRS_VALIDATED = 256, 5000
_HIDDEN_SHARE = 0.15  # of residues, whose own features are zeroed


@dataclass(frozen=True)
class SolvedChain:
    pairings: Sequence[Pairing]  # the true one, and the one that `fold` predicts
    distances: NDArray[np.uint8]
    cosines: NDArray[np.uint8]
    weight: float


def _loss(
    model: GeometryModel, inputs: PairInputs, chain: SolvedChain, crop: slice, pairs: int, rng: np.random.Generator
) -> Tensor:
    states = model.network(inputs.crop(crop)).flatten(0, 1)
    scored = rng.permutation(len(states))[:pairs]
    bins = [
        torch.as_tensor(own[crop, crop].reshape(len(states), -1)[scored], device=states.device).long()
        for own in (chain.distances, chain.cosines)
    ]
    of_distances, of_cosines = (
        -logits.log_softmax(-1).gather(-1, truth[..., None]).mean(dim=(1, 2))
        for logits, truth in zip(split_logits(model.network.predict(states[scored])), bins, strict=True)
    )
    return (of_distances + 0.5 * of_cosines * (bins[0][:, 0] < _ORIENTED_WITHIN)).mean()


def fit_geometry(
    model: GeometryModel,
    chains: Sequence[SolvedChain],
    valid: Sequence[SolvedChain],
    options: GeometryTraining,
    checkpoint: Checkpoint,
) -> list[tuple[int, float, float]]:
    everything = [*chains, *valid]
    longest, scored = options.crop, int(_SCORED_SHARE * options.batch_pairs) + 1
    chances = np.array([chain.weight for chain in chains]) / sum(chain.weight for chain in chains)
    inputs_of = cache(lambda number, kind: model.inputs(everything[number].pairings[kind]))

    def batch_loss(step: int) -> Tensor:
        rng = seed_step(options.seed, step)
        losses = []
        drawn = rng.choice(len(chains), 8, p=chances).tolist()
        for number in next(batches(drawn, lambda k: min(len(chains[k].distances), longest) ** 2, options.batch_pairs)):
            pairings = chains[number].pairings
            inputs = inputs_of(number, int(rng.integers(len(pairings))))
            # Changing and hiding some bases makes it harder to learn a chain by heart.
            bases, _ = simulated_relative(
                pairings[0].bases, pairings[0].structure, _MOST_MUTATED * rng.random() ** 2, rng, 0
            )
            shown = torch.as_tensor(rng.random((len(bases), 1)) > _HIDDEN_SHARE, device=inputs.codes.device)
            letters = torch.as_tensor(bases[:, None] == np.arange(UNKNOWN), device=shown.device)
            inputs = inputs._replace(of_bases=torch.cat([letters, inputs.of_bases[:, UNKNOWN:]], dim=1) * shown)
            start = rng.integers(max(len(shown) - longest, 0) + 1)
            crop = slice(start, start + longest)
            losses.append(_loss(model, inputs, chains[number], crop, scored, rng))
        return torch.stack(losses).mean()

    def validation_loss() -> float:
        rng = np.random.default_rng(0)
        numbers = range(len(chains), len(everything))
        losses = [
            float(_loss(model, inputs_of(k, 1), everything[k], slice(_LONGEST_VALIDATED), _PAIRS_VALIDATED, rng))
            for k in numbers
        ]
        return float(np.average(losses, weights=[chain.weight for chain in valid]))

    matrices = model.network.layer_matrices()
    return train(
        model.network, batch_loss, Schedule.of(options), validation_loss, muon_matrices=matrices, checkpoint=checkpoint
    )
