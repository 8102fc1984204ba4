"""`train`: from examples to a calibrated model."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch

from stemloop.formats.frames import write_frame
from stemloop.jobs.train.examples import Prepared
from stemloop.jobs.train.options import FitOptions
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.encoders import load_encoder
from stemloop.models.scorer import Scorer
from stemloop.models.settings import Architecture
from stemloop.models.training import process_rank, use_one_thread
from stemloop.models.tvae import Tvae
from stemloop.predictors.loading import load_tvae
from stemloop.predictors.tvae.calibration import Case, calibrate
from stemloop.predictors.tvae.examples import Example
from stemloop.predictors.tvae.fit import fit_network, new_network, validation_losses
from stemloop.predictors.tvae.inference import network_probabilities
from stemloop.predictors.tvae.model import TvaeModel
from stemloop.runtime.errors import InputError
from stemloop.runtime.launch import launch, resumable
from stemloop.runtime.options import part
from stemloop.runtime.parallel import batches
from stemloop.runtime.stored import restore, store
from stemloop.structure.decoders import gha
from stemloop.structure.tuning import choose_decoder, mean_f1

_BASES_AT_ONCE = 2000


class FittedNetwork(NamedTuple):
    network: Tvae
    history: list[tuple[int, float, float]]  # each validation's step, training loss and validation loss


def _starting_network(options: FitOptions, is_student: bool) -> Tvae:
    encoder = None if options.embedding == "one-hot" else load_encoder(options.embedding)
    torch.manual_seed(options.seed)
    if is_student or not options.start_from:
        return new_network(part(Architecture, options), encoder)
    network = load_tvae(options.start_from).network
    if encoder and network.language_model:
        raise InputError(
            "train.embedding: the model of start_from keeps the encoder that it has, so leave this key out"
        )
    if encoder:
        network.add_language_model(encoder)
    return network


def fit_in_process(
    options: FitOptions,
    checkpoint: Checkpoint,
    prepared: Path,
    fitted: Path,
    teacher: Path | None,
    device: torch.device,
) -> None:
    data = restore(prepared, Prepared)
    network = _starting_network(options, teacher is not None).to(device)
    guide = load_tvae(teacher).network.to(device) if teacher else None
    history = fit_network(network, data.examples, data.valid, options, checkpoint, guide)
    if process_rank() == 0:
        store(FittedNetwork(network.cpu(), history), fitted)


def fit(prepared: Path, teacher: Path | None, fitted: Path, checkpoint: Path, options: FitOptions, code: str) -> None:
    inputs = [path for path in (prepared, teacher, Path(options.embedding)) if path]
    with resumable(checkpoint, options, code, inputs) as saved:
        launch(partial(fit_in_process, options, saved, prepared, fitted, teacher), options, saved)


def _cases(model: TvaeModel, examples: list[Example]) -> list[Case]:
    cases = []
    for batch in batches(examples, len, _BASES_AT_ONCE):
        predictions = network_probabilities(model.scorer, [e.candidates for e in batch], [e.is_complete for e in batch])
        cases += [
            (example.candidates, own, example.structure) for example, (own, _) in zip(batch, predictions, strict=True)
        ]
    return cases


def calibrated(model: TvaeModel, valid: list[list[Example]]) -> tuple[TvaeModel, float]:
    """The model with its calibration and thresholds chosen on the validation sets, and its mean F1 over them."""
    sets = [_cases(model, examples) for examples in valid]
    calibration = calibrate(sets, model.evidence.loop_model is not None)
    scaled = calibration.applied(sets)
    decoder = replace(choose_decoder(scaled)[0], name="gha", phi=None)
    return replace(model, calibration=calibration, decoder=decoder), mean_f1(scaled, gha, None)


def finish(prepared: Path, fitted: Path, model: Path, curve: Path) -> None:
    use_one_thread()
    data = restore(prepared, Prepared)
    network, history = restore(fitted, FittedNetwork)
    finished, score = calibrated(TvaeModel(Scorer.of(network), data.evidence), data.valid)
    losses = validation_losses(network, data.valid)
    figures = {
        "f1": score,
        **{name: float(value) for name, value in losses._asdict().items() if name != "early_layers"},
    }
    notes = data.counts | {name: float(np.round(value, 4)) for name, value in figures.items()}
    replace(finished, notes=notes).save(model)
    write_frame(pd.DataFrame(history, columns=["step", "training", "validation"]), curve)
