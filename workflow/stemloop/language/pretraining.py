"""Training an encoder to recover masked bases, to bring relatives together, and to attend to each base's partner."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from stemloop.datasets.corpus import Corpus
from stemloop.formats.alphabet import UNKNOWN
from stemloop.formats.model_file import ENCODER_FORMAT, Tensors, below, grouped, read_model
from stemloop.language.batches import NO_TARGET, Batches, Padded
from stemloop.language.settings import Pretraining
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.devices import device_of, load_weights, weights_of
from stemloop.models.encoders import load_encoder
from stemloop.models.encoders.base import PAD
from stemloop.models.encoders.own import OwnEncoder
from stemloop.models.training import Schedule, process_rank, train
from stemloop.runtime.parallel import ordered_map

_WEIGHTS = {"masking": 1.0, "families": 0.3, "pairs": 0.5}  # of each objective in the loss
_TEMPERATURE = 0.07  # of cosine similarities
_VALIDATED_AT_ONCE = 256  # RNAs


def contrast_loss(means: Tensor, families: Tensor) -> Tensor:
    """Each RNA must pick its relatives out of the batch, by the cosine of their mean features."""
    with torch.autocast(means.device.type, enabled=False):
        unit = functional.normalize(means.float(), dim=1)
        is_itself = torch.eye(len(unit), dtype=torch.bool, device=unit.device)
        chances = (unit @ unit.T / _TEMPERATURE).masked_fill(is_itself, -1e4).log_softmax(dim=1)
    is_relative = (families[:, None] == families) & ~is_itself
    counts = is_relative.sum(dim=1)
    return -((chances * is_relative).sum(dim=1) / counts.clamp(min=1)).sum() / (counts > 0).sum().clamp(min=1)


def _targets(arrays: Iterable[np.ndarray]) -> int:
    return max(sum(int((own != NO_TARGET).sum()) for own in arrays), 1)


class MaskedModel(nn.Module):
    def __init__(self, encoder: OwnEncoder) -> None:
        super().__init__()
        self.encoder = encoder
        self.guess = nn.Linear(encoder.width, UNKNOWN + 1)

    def tensors(self) -> Tensors:
        """For the encoder's file. The guessing layer goes along, so that recovery can be scored on other RNAs later."""
        return weights_of(self.encoder) | grouped({"guess": weights_of(self.guess)})

    @classmethod
    def load(cls, path: Path) -> "MaskedModel":
        weights = below(read_model(path, ENCODER_FORMAT)[1], "guess")
        encoder = load_encoder(path)
        assert isinstance(encoder, OwnEncoder)
        model = cls(encoder)
        if weights:  # files of version 1 have none
            load_weights(model.guess, weights)
        return model

    @property
    def batches(self) -> Batches:
        encoder = self.encoder
        weights = encoder.loop_weights.double().cpu().numpy() if encoder.embed_pairing else None
        return Batches(encoder.max_length, weights, device_of(self))

    def forward(self, batch: Sequence[Padded], objectives: Sequence[str]) -> Tensor:
        """The weighted sum of the objectives' losses."""
        on_device = partial(torch.as_tensor, device=device_of(self))
        masked, partnered, means = [], [], []
        for group in batch:
            tokens = on_device(group.tokens)
            states, maps = self.encoder.with_pairs(tokens, group.pairs, int("pairs" in objectives))
            masked.append(
                functional.cross_entropy(self.guess(states).mT, on_device(group.hidden_bases), reduction="sum")
            )
            is_base = (tokens < PAD)[..., None]
            means.append((states.float() * is_base).sum(dim=1) / is_base.sum(dim=1))
            if maps:
                partners = on_device(group.partners)
                paid = maps[0].mean(dim=1).gather(2, partners.clamp(min=0)[..., None])[..., 0]
                partnered.append(-((paid.float() + 1e-6).log() * (partners != NO_TARGET)).sum())
        losses = {"masking": torch.stack(masked).sum() / _targets(group.hidden_bases for group in batch)}
        if partnered:
            losses["pairs"] = torch.stack(partnered).sum() / _targets(group.partners for group in batch)
        if "families" in objectives:
            families = on_device(np.concatenate([group.families for group in batch]))
            losses["families"] = contrast_loss(torch.cat(means), families)
        return torch.stack([_WEIGHTS[name] * losses[name] for name in objectives]).sum()


def _guesses(model: MaskedModel, valid: Corpus, is_guided: bool) -> np.ndarray:
    """[4, masked base]: its loss, whether it was recovered, whether it pairs, and whether its partner is masked."""
    parts = []
    for batch in model.batches.for_validation(valid, _VALIDATED_AT_ONCE, is_guided):
        for group in batch:
            states, _ = model.encoder.with_pairs(torch.as_tensor(group.tokens, device=device_of(model)), group.pairs, 0)
            rows, places = np.nonzero(group.hidden_bases != NO_TARGET)
            chances = model.guess(states).log_softmax(-1).cpu().numpy()[rows, places]
            truth, partners = group.hidden_bases[rows, places], group.partners[rows, places]
            is_paired = (partners != NO_TARGET) & (partners != places)
            is_hidden = group.hidden_bases[rows, partners.clip(min=0)] != NO_TARGET
            parts.append(
                [-chances[np.arange(len(truth)), truth], chances.argmax(axis=1) == truth, is_paired, is_hidden]
            )
    return np.hstack(parts)


@torch.no_grad()
def recovery(model: MaskedModel, valid: Corpus) -> list[dict[str, Any]]:
    """How well masked bases are recovered, by what the structure leaves in view."""
    rows = []
    for is_guided in (False, True):
        losses, right, paired, hidden = _guesses(model, valid, is_guided)
        groups = {"paired, partner masked": paired > 0}
        if not is_guided:
            groups = {"unpaired": paired == 0, "paired, partner shown": paired > hidden}
        rows += [
            {"bases": name, "count": int(own.sum()), "recovered": right[own].mean(), "loss": losses[own].mean()}
            for name, own in groups.items()
            if own.any()
        ]
    return rows


def pretrain(
    model: MaskedModel, corpus: Corpus, valid: Corpus, options: Pretraining, checkpoint: Checkpoint, workers: int
) -> list[tuple[int, float, float]]:
    """`workers` processes prepare the batches ahead, since folding them would keep a GPU waiting."""
    for_step = partial(model.batches.for_step, corpus, options, process_rank())
    validation = list(model.batches.for_validation(valid, _VALIDATED_AT_ONCE, False))
    coming: list[Generator[list[Padded], None, None]] = []
    with ExitStack() as stack:

        def batch_loss(step: int) -> Tensor:
            if not coming:  # a resumed run starts later
                coming.append(
                    stack.enter_context(closing(ordered_map(for_step, range(step, options.steps + 1), workers)))
                )
            return model(next(coming[0]), options.objectives)

        return train(
            model,
            batch_loss,
            Schedule.of(options),
            lambda: float(np.mean([float(model(batch, options.objectives)) for batch in validation])),
            muon_matrices=model.encoder.layer_matrices() if options.optimiser == "muon" else (),
            checkpoint=checkpoint,
        )
