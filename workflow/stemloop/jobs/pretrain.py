"""`pretrain`: from a corpus to an encoder."""

import json
from pathlib import Path

import pandas as pd
import torch

from stemloop.config import Config
from stemloop.datasets.corpus import Corpus
from stemloop.errors import InputError
from stemloop.formats.frames import write_frame
from stemloop.formats.model_file import ENCODER_FORMAT, write_model
from stemloop.jobs.launch import launch, resumable
from stemloop.language.pretraining import MaskedModel, pretrain, recovery
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.devices import weights_of
from stemloop.models.encoders.own import OwnEncoder
from stemloop.models.training import process_rank
from stemloop.provenance import write_run_record


def fit_in_process(
    device: torch.device, options: Config, checkpoint: Checkpoint, corpus: Path, encoder: Path, record: Path
) -> None:
    counts = json.loads((corpus / "counts.json").read_text())
    if options["masking"] == "sgmlm" and not counts["with_structure"]:
        raise InputError("pretrain.data: no RNA has a structure; pass them through annotate, or set masking to mlm")
    torch.manual_seed(options["seed"])
    model, valid = MaskedModel(OwnEncoder(options)).to(device), Corpus(corpus / "valid")
    history = pretrain(model, Corpus(corpus / "train"), valid, options, checkpoint)
    if process_rank() == 0:
        notes = counts | {key: options[key] for key in ("masking", "steps", "batch")}
        description = {"encoder": model.encoder.description, "notes": notes}
        write_model(encoder, ENCODER_FORMAT, description, weights_of(model.encoder))
        write_frame(pd.DataFrame(history, columns=["step", "training", "validation"]), record.parent / "curves.tsv")
        write_frame(pd.DataFrame(recovery(model, valid)), record.parent / "recovery.tsv")
        weights = sum(parameter.numel() for parameter in model.encoder.parameters())
        write_run_record(record, "pretrain", options, ("numpy", "torch"), counts=counts, weights=weights)


def fit(corpus: Path, encoder: Path, record: Path, options: Config, code: str) -> None:
    with resumable(corpus, options, code, [corpus / "counts.json"]) as checkpoint:
        launch(fit_in_process, options, checkpoint, corpus, encoder, record)
