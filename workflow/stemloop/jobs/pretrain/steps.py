"""`pretrain`: from a corpus to an encoder."""

import json
from functools import partial
from pathlib import Path

import pandas as pd
import torch

from stemloop.datasets.corpus import Corpus
from stemloop.formats.frames import write_frame
from stemloop.formats.model_file import ENCODER_FORMAT, write_model
from stemloop.jobs.pretrain.files import PretrainTables
from stemloop.jobs.pretrain.options import PretrainOptions
from stemloop.language.pretraining import MaskedModel, pretrain, recovery
from stemloop.language.whitening import whiten
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.encoders.own import OwnEncoder
from stemloop.models.training import process_rank
from stemloop.paths import BUNDLED_ENCODER, LOOP_MODEL
from stemloop.predictors.loading import load_model
from stemloop.runtime.errors import InputError
from stemloop.runtime.launch import launch, resumable
from stemloop.runtime.provenance import write_run_record
from stemloop.structure.wildcards import wildcard_weights


def new_own_encoder(options: PretrainOptions) -> OwnEncoder:
    """It keeps a copy of the loop model's weights, so that a later loop model does not change it."""
    encoder = OwnEncoder(vars(options))
    if options.pairing_input:
        encoder.loop_weights.copy_(torch.from_numpy(wildcard_weights(load_model(LOOP_MODEL).scores)))
    return encoder


def _starting_model(options: PretrainOptions) -> MaskedModel:
    if options.start_from is None:
        return MaskedModel(new_own_encoder(options))
    return MaskedModel.load(BUNDLED_ENCODER if options.start_from == "bundled" else Path(options.start_from))


def fit_in_process(
    options: PretrainOptions,
    checkpoint: Checkpoint,
    corpus: Path,
    encoder: Path,
    tables: PretrainTables,
    record: Path,
    workers: int,
    device: torch.device,
) -> None:
    counts = json.loads((corpus / "counts.json").read_text())
    if options.masking == "sgmlm" and not counts["with_structure"]:
        raise InputError("pretrain.data: no RNA has a structure; pass them through annotate, or set masking to mlm")
    torch.manual_seed(options.seed)
    model = _starting_model(options).to(device)
    valid = Corpus(corpus / "valid")
    history = pretrain(model, Corpus(corpus / "train"), valid, options, checkpoint, workers)
    if process_rank() == 0:
        if "families" in options.objectives:
            whiten(model.encoder, model.guess, Corpus(corpus / "train"))
        notes = counts | {
            "masking": options.masking,
            "objectives": options.objectives,
            "steps": options.steps,
            "batch": options.batch,
        }
        description = {"encoder": model.encoder.description, "notes": notes}
        write_model(encoder, ENCODER_FORMAT, description, model.tensors())
        write_frame(pd.DataFrame(history, columns=["step", "training", "validation"]), tables.curves)
        write_frame(pd.DataFrame(recovery(model, valid)), tables.recovery)
        weights = sum(parameter.numel() for parameter in model.encoder.parameters())
        write_run_record(record, "pretrain", options, ("numpy", "torch"), counts=counts, weights=weights)


def fit(
    corpus: Path,
    encoder: Path,
    tables: PretrainTables,
    record: Path,
    checkpoint: Path,
    options: PretrainOptions,
    code: str,
    threads: int,
) -> None:
    with resumable(checkpoint, options, code, [corpus / "counts.json", Path(options.start_from or corpus)]) as saved:
        workers = max(threads // options.processes, 1)
        launch(partial(fit_in_process, options, saved, corpus, encoder, tables, record, workers), options, saved)
