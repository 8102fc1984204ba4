"""Training an encoder to recover masked bases."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from stemloop.datasets.corpus import Corpus
from stemloop.formats.alphabet import UNKNOWN, Bases
from stemloop.formats.dotbracket import UNPAIRED, PairTable
from stemloop.language.masking import Mask, corrupted, guided_ratio, pair_match, random_mask
from stemloop.language.settings import Pretraining
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.encoders.base import MASK
from stemloop.models.encoders.own import OwnEncoder
from stemloop.models.encoding import encode_rnas
from stemloop.models.training import Schedule, seed_step, train
from stemloop.runtime.parallel import batches

_VALIDATED_AT_ONCE = 50_000  # bases


class MaskedModel(nn.Module):
    def __init__(self, encoder: OwnEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.guess = nn.Linear(encoder.width, UNKNOWN + 1)

    def forward(self, shown: Sequence[Bases], truth: Sequence[Bases], masks: Sequence[Mask]) -> tuple[Tensor, Tensor]:
        """For each masked base, its loss and whether the best guess is right."""
        states = torch.cat([rna.bases for rna in encode_rnas(self.encoder, shown)])
        mask = np.concatenate(masks)
        logits = self.guess(states[torch.as_tensor(mask, device=states.device)])
        bases = torch.as_tensor(np.concatenate(truth)[mask], dtype=torch.long, device=states.device)
        return functional.cross_entropy(logits, bases, reduction="none"), logits.argmax(dim=1) == bases


def _guesses(
    model: MaskedModel, valid: Corpus, with_partners: bool
) -> Iterator[tuple[NDArray, NDArray, NDArray, NDArray]]:
    """For each masked base: its loss, whether it was recovered, whether it pairs, and whether its partner is masked."""
    rng = np.random.default_rng(0)
    drawn = (valid.draw(number, model.encoder.max_length, rng) for number in range(len(valid)))
    for part in batches(drawn, lambda rna: len(rna[0]), _VALIDATED_AT_ONCE):
        rnas, structures = zip(*part, strict=True)
        masks = [_mask(structure, with_partners, rng) for structure in structures]
        losses, right = model([np.where(mask, MASK, rna) for rna, mask in zip(rnas, masks, strict=True)], rnas, masks)
        states = [(own[mask] != UNPAIRED, mask[own[mask]]) for own, mask in zip(structures, masks, strict=True)]
        is_paired, is_partner_masked = map(np.concatenate, zip(*states, strict=True))
        yield losses.cpu().numpy(), right.cpu().numpy(), is_paired, is_partner_masked


def _mask(structure: PairTable, is_guided: bool, rng: np.random.Generator) -> Mask:
    mask = random_mask(len(structure), rng)
    mask[rng.integers(len(mask))] |= not mask.any()  # so that every batch has a loss
    return pair_match(mask, structure) if is_guided else mask


@torch.no_grad()
def recovery(model: MaskedModel, valid: Corpus) -> list[dict[str, Any]]:
    """How well masked bases are recovered, by what the structure leaves in view."""
    rows = []
    for with_partners in (False, True):
        losses, right, is_paired, is_hidden = map(
            np.concatenate, zip(*_guesses(model, valid, with_partners), strict=True)
        )
        groups = {"paired, partner masked": is_paired}
        if not with_partners:
            groups = {"unpaired": ~is_paired, "paired, partner shown": is_paired & ~is_hidden}
        rows += [
            {"bases": name, "count": int(own.sum()), "recovered": right[own].mean(), "loss": losses[own].mean()}
            for name, own in groups.items()
            if own.any()
        ]
    return rows


def pretrain(
    model: MaskedModel, corpus: Corpus, valid: Corpus, options: Pretraining, checkpoint: Checkpoint
) -> list[tuple[int, float, float]]:
    def batch_loss(step: int) -> Tensor:
        rng = seed_step(options.seed, step)
        # Both kinds of masking make the same draws, so an ablation sees the same RNAs.
        is_guided = rng.random() < guided_ratio(step, options.steps) and options.masking == "sgmlm"
        numbers = rng.integers(len(corpus), size=max(options.batch // options.processes, 1))
        rnas, structures = zip(*(corpus.draw(k, model.encoder.max_length, rng) for k in numbers), strict=True)
        masks = [_mask(structure, is_guided, rng) for structure in structures]
        return model([corrupted(rna, mask, rng) for rna, mask in zip(rnas, masks, strict=True)], rnas, masks)[0].mean()

    return train(
        model,
        batch_loss,
        Schedule.of(options),
        lambda: float(np.concatenate([losses for losses, *_ in _guesses(model, valid, False)]).mean()),
        muon_matrices=model.encoder.layer_matrices() if options.optimiser == "muon" else (),
        checkpoint=checkpoint,
    )
