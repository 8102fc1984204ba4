"""`train`: from examples to a calibrated model."""

import hashlib
import json
import os
import sys
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from stemloop.config import Config
from stemloop.errors import InputError
from stemloop.formats.frames import write_frame
from stemloop.jobs.stored import restore, store
from stemloop.jobs.train_examples import Prepared
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.training import process_rank, use_one_thread
from stemloop.models.tvae import Architecture, Tvae
from stemloop.predictors.loading import load_tvae
from stemloop.predictors.tvae.batches import new_network
from stemloop.predictors.tvae.calibration import calibrate
from stemloop.predictors.tvae.examples import Example
from stemloop.predictors.tvae.fit import fit_network, validation_losses
from stemloop.predictors.tvae.model import TvaeModel
from stemloop.programs import run
from stemloop.structure.tuning import choose_decoder


def _device(options: Config) -> torch.device:
    if options["device"] == "cpu":
        return torch.device("cpu")
    if torch.cuda.device_count() < options["processes"]:
        cause = (
            "this PyTorch was built without CUDA"
            if torch.version.cuda is None
            else f"{torch.cuda.device_count()} are visible"
        )
        raise InputError(f"train asks for {options['processes']} GPU(s), but {cause}")
    torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    return torch.device("cuda", torch.cuda.current_device())


def _starting_network(options: Config, is_student: bool) -> Tvae:
    if options["start_from"] and not is_student:
        return load_tvae(options["start_from"]).network
    torch.manual_seed(options["seed"])
    return new_network(Architecture(**{field.name: options[field.name] for field in fields(Architecture)}))


def fit_in_process(prepared: Path, fitted: Path, options: Config, code: str, teacher: Path | None) -> None:
    use_one_thread()
    torch.set_flush_denormal(True)
    device, data = _device(options), restore(prepared)
    if options["processes"] > 1:
        torch.distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    network = _starting_network(options, teacher is not None).to(device)
    inputs = [(path.stat().st_size, path.stat().st_mtime_ns) for path in (prepared, teacher) if path]
    checkpoint = Checkpoint(
        fitted.with_suffix(".checkpoint"), hashlib.sha256(json.dumps([options, code, inputs]).encode()).hexdigest()
    )
    history = fit_network(
        network,
        data.examples,
        data.valid,
        options,
        checkpoint,
        load_tvae(teacher).network.to(device) if teacher else None,
    )
    if process_rank() == 0:
        store((network.cpu(), history), fitted)
        checkpoint.path.unlink(missing_ok=True)


def fit(prepared: Path, fitted: Path, options: Config, code: str, teacher: Path | None = None) -> None:
    """Train in this process, or under torchrun in several."""
    if options["processes"] == 1:
        fit_in_process(prepared, fitted, options, code, teacher)
        return
    _device(options)
    store((prepared, fitted, options, code, teacher), arguments := fitted.with_suffix(".arguments"))
    os.environ.setdefault(
        "GLOO_SOCKET_IFNAME", "lo"
    )  # the processes share one machine, so nothing need listen beyond it
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
    launch = ["--standalone", "--local-addr", "127.0.0.1", "--nproc-per-node", options["processes"]]
    run([sys.executable, "-m", "torch.distributed.run", *launch, "-m", __name__, arguments])
    arguments.unlink()


def style_of(example: Example) -> str:
    return "complete" if example.is_complete else "core"


def calibrated(model: TvaeModel, valid: list[list[Example]]) -> tuple[TvaeModel, float]:
    """The model with its calibration and thresholds chosen on the validation sets, and its mean F1 over them."""
    sets = [
        [(e.candidates, model.network_probabilities(e.candidates, style_of(e))[0], e.structure) for e in examples]
        for examples in valid
    ]
    calibration = calibrate(sets, model.evidence.loop_model is not None)
    decoder, trials = choose_decoder([[(calibration(c, p), known) for c, p, known in cases] for cases in sets])
    score = max(f1 for name, _, f1 in trials if name == "gha")
    return replace(model, calibration=calibration, decoder=replace(decoder, name="gha")), score


def finish(prepared: Path, fitted: Path, model: Path, curve: Path) -> None:
    use_one_thread()
    data: Prepared = restore(prepared)
    network, history = restore(fitted)
    finished, score = calibrated(TvaeModel(network, data.evidence), data.valid)
    losses = validation_losses(network, data.valid)
    figures = {
        "f1": score,
        **{name: float(value) for name, value in losses._asdict().items() if name != "early_layers"},
    }
    notes = data.counts | {name: float(np.round(value, 4)) for name, value in figures.items()}
    replace(finished, notes=notes).save(model)
    write_frame(pd.DataFrame(history, columns=["step", "training", "validation"]), curve)


if __name__ == "__main__":
    fit_in_process(*restore(Path(sys.argv[1])))
    torch.distributed.destroy_process_group()
