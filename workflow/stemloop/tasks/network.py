"""The language model as a task's model, frozen or fine-tuned. Imbalanced classes get two networks that vote."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from stemloop.formats.alphabet import UNKNOWN
from stemloop.formats.model_file import below, grouped
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.devices import choose_device, device_of, load_weights, weights_of
from stemloop.models.encoders import Encoder, load_encoder, new_encoder
from stemloop.models.encoding import Encoded, encode_rnas
from stemloop.models.task_head import TaskHead
from stemloop.models.training import Schedule, seed_step, train
from stemloop.runtime.parallel import batches
from stemloop.tasks.inputs import Rnas
from stemloop.tasks.member import Fitted, Labelled, Splits, Stored
from stemloop.tasks.problem import Problem
from stemloop.tasks.settings import ModelSettings

_EXTRAS = UNKNOWN + 2  # one-hot bases, and the chances of opening and closing a pair
_BASES_AT_ONCE = 20_000
_LONGEST_IN_TRAINING = 4000  # bases; whole RNAs are cut to this
_VALIDATION_BASES = 150_000  # of the validation set, scored during training
_EPOCHS = 8  # set the default number of steps, within the two bounds below
_FEWEST_STEPS = 60
_MOST_STEPS = 600
_VALIDATIONS = 4  # in one training
_IMBALANCE = 1.5  # from this ratio of the largest class to the smallest, two networks vote


@dataclass(frozen=True)
class _Rna:
    bases: NDArray[np.uint8]
    extras: Tensor
    targets: Tensor | None = None
    frozen: Encoded | None = None

    def __len__(self) -> int:
        return len(self.bases)


def _prepared(rnas: Rnas, number: int, one_hot: bool, longest: int | None = None) -> _Rna:
    bases = rnas.bases[number][:longest]
    letters = (bases[:, None] == np.arange(UNKNOWN)) * one_hot
    return _Rna(bases, torch.from_numpy(np.hstack([letters, rnas.pairing[number].T[:longest]], dtype=np.float32)))


def _encoded(encoder: Encoder, rnas: Sequence[_Rna], long_rnas: str) -> list[Encoded]:
    if rnas[0].frozen is not None:
        return [rna.frozen for rna in rnas if rna.frozen is not None]
    return encode_rnas(encoder, [rna.bases for rna in rnas], long_rnas)


def _head_scores(head: TaskHead, encoded: Sequence[Encoded], rnas: Sequence[_Rna]) -> Tensor:
    extras = (rna.extras[: len(own.bases)] for rna, own in zip(rnas, encoded, strict=True))
    return head(encoded, [extra.to(device_of(head)) for extra in extras])


class Network(Stored):
    @cached_property
    def _voters(self) -> list[tuple[Encoder, list[TaskHead]]]:
        settings = self.settings
        voters = []
        device = choose_device(settings["device"])
        for number, names in enumerate(settings["heads"]):
            load_weights(encoder := new_encoder(settings["encoder"]), below(self.arrays, f"encoder-{number}"))
            heads = [TaskHead(encoder.width, _EXTRAS, settings["outputs"], settings["by_site"]) for _ in names]
            for head, name in zip(heads, names, strict=True):
                load_weights(head.to(device), below(self.arrays, name))
            voters.append((encoder.to(device), heads))
        return voters

    @torch.no_grad()
    def scores(self, rnas: Rnas) -> NDArray:
        settings = self.settings
        parts = []
        prepared = (_prepared(rnas, number, settings["one_hot"]) for number in range(len(rnas.bases)))
        for part in batches(prepared, len, _BASES_AT_ONCE):
            votes = []
            for encoder, heads in self._voters:
                encoded = _encoded(encoder, part, settings["long_rnas"])
                votes += [_head_scores(head, encoded, part) for head in heads]
            stacked = torch.stack(votes)
            parts.append(stacked.log_softmax(-1).logsumexp(0) if settings["outputs"] > 1 else stacked.mean(0))
        scores = torch.cat(parts).cpu().numpy() * settings["scale"] + settings["shift"]
        return scores if rnas.sample is None else scores[rnas.sample]


def _sampled(
    data: Labelled, options: ModelSettings, bases: float, balanced: bool, rng: np.random.Generator
) -> list[_Rna]:
    """Random RNAs of about so many bases in all, with rare classes first if they must count alike."""
    rnas = data.rnas
    longest = None if data.rnas.by_site else _LONGEST_IN_TRAINING
    ends = np.cumsum([len(rna) if rnas.by_site else 1 for rna in rnas.bases])
    targets = np.split(data.targets, ends[:-1])
    order = np.argsort(rng.exponential(size=len(ends)) / (data.weights if balanced else 1))
    prepared = (replace(_prepared(rnas, k, options.one_hot, longest), targets=torch.tensor(targets[k])) for k in order)
    return next(batches(prepared, len, bases))


def _resamplings(problem: Problem, rnas: Sequence[_Rna], rng: np.random.Generator) -> dict[str, NDArray]:
    """For each network, the chance of drawing each RNA."""
    if not problem.balance or problem.kind == "site":
        return {"all": np.ones(len(rnas))}
    classes = np.array([int(np.asarray(rna.targets)[0]) for rna in rnas])
    counts = np.bincount(classes)
    fewest = counts[classes].min()
    oversampled = 1 / counts[classes]
    if counts.max() < _IMBALANCE * fewest:
        return {"all": oversampled}
    undersampled = np.zeros(len(rnas))
    for label in np.unique(classes):
        undersampled[rng.choice(np.flatnonzero(classes == label), fewest, replace=False)] = 1
    return {"oversampled": oversampled, "undersampled": undersampled}


def fit_network(
    problem: Problem, splits: Splits, options: ModelSettings, checkpoint: Callable[[str], Checkpoint]
) -> Fitted:
    device = choose_device(options.device)
    is_frozen = options.fine_tune == "frozen"
    start = load_encoder(options.encoder).to(device)
    rng = np.random.default_rng(options.seed)
    budget = options.encoder_bases if is_frozen else np.inf
    by_site = problem.kind == "site"
    rnas = _sampled(splits.train, options, budget, problem.balance and not by_site, rng)
    validation_rnas = _sampled(splits.whole_valid, options, _VALIDATION_BASES, problem.balance and not by_site, rng)
    if is_frozen:
        rnas, validation_rnas = (_with_features(start, group, options.long_rnas) for group in (rnas, validation_rnas))
    targets = splits.train.targets
    shift, scale = (0.0, 1.0) if problem.classes else (float(targets.mean()), float(targets.std()) or 1.0)
    class_weights = None
    if by_site and problem.balance:
        class_weights = torch.tensor(1 / np.bincount(targets), dtype=torch.float32, device=device)
    steps = options.steps or int(
        np.clip(_EPOCHS * sum(map(len, rnas)) / options.batch_bases, _FEWEST_STEPS, _MOST_STEPS)
    )
    schedule = Schedule(steps, options.learning_rate, 0.05, validate_every=-(-steps // _VALIDATIONS))

    def fit(name: str, chances: NDArray) -> tuple[Encoder, TaskHead]:
        torch.manual_seed(options.seed)
        encoder = start if is_frozen else copy.deepcopy(start)
        head = TaskHead(start.width, _EXTRAS, problem.outputs, by_site).to(device)
        bounds = np.cumsum(chances)

        def loss(part: Sequence[_Rna]) -> Tensor:
            scores = _head_scores(head, _encoded(encoder, part, options.long_rnas), part)
            truth = torch.cat([rna.targets for rna in part if rna.targets is not None]).to(device)
            if problem.classes:
                return functional.cross_entropy(scores, truth, class_weights)
            return functional.mse_loss(scores[:, 0], (truth.float() - shift) / scale)

        def batch_loss(step: int) -> Tensor:
            draws = seed_step(options.seed, step).random(options.batch_bases)
            drawn = (rnas[k] for k in np.searchsorted(bounds, draws * bounds[-1], side="right"))
            return loss(next(batches(drawn, lambda rna: min(len(rna), options.batch_bases / 4), options.batch_bases)))

        def validation_loss() -> float:
            parts = list(batches(validation_rnas, len, _BASES_AT_ONCE))
            return float(np.average([float(loss(part)) for part in parts], weights=[*map(len, parts)]))

        model = head if is_frozen else nn.ModuleList([head, encoder])
        pretrained = [] if is_frozen else [*encoder.parameters()]
        train(model, batch_loss, schedule, validation_loss, pretrained=pretrained, checkpoint=checkpoint(name))
        return encoder, head

    voters = {name: fit(name, chances) for name, chances in _resamplings(problem, rnas, rng).items()}
    sharing = [[*voters]] if is_frozen else [[name] for name in voters]
    groups = {name: weights_of(head) for name, (_, head) in voters.items()}
    groups |= {f"encoder-{number}": weights_of(voters[names[0]][0]) for number, names in enumerate(sharing)}
    settings = {"encoder": start.description, "heads": sharing, "outputs": problem.outputs, "by_site": by_site}
    settings |= {"shift": shift, "scale": scale} | {
        "one_hot": options.one_hot,
        "long_rnas": options.long_rnas,
        "device": options.device,
    }
    member = Network(settings, grouped(groups))
    return Fitted(member.scores(splits.valid.rnas), lambda: member)


@torch.no_grad()
def _with_features(encoder: Encoder, rnas: Sequence[_Rna], long_rnas: str) -> list[_Rna]:
    return [
        replace(rna, frozen=Encoded(own.classification.clone(), own.bases.half(), None))
        for part in batches(rnas, len, _BASES_AT_ONCE)
        for rna, own in zip(part, _encoded(encoder, part, long_rnas), strict=True)
    ]
