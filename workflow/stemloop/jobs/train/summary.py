"""`train`, last steps: compression, and the table that compares the models."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
import torch

from stemloop.formats.frames import read_frame, write_frame
from stemloop.formats.model_file import TVAE_FORMAT, read_model
from stemloop.jobs.train.examples import Prepared
from stemloop.jobs.train.files import TrainTables
from stemloop.jobs.train.options import TrainOptions
from stemloop.jobs.train.steps import calibrated
from stemloop.models.devices import load_weights, weights_of
from stemloop.models.quantisation import pruned
from stemloop.predictors.loading import load_tvae
from stemloop.predictors.tvae.examples import Example
from stemloop.predictors.tvae.fit import labelled_batch
from stemloop.runtime.provenance import write_run_record
from stemloop.runtime.stored import restore

_RNAS_TIMED, _RNAS_PER_BATCH = 160, 8


def compress(model: Path, prepared: Path, compressed: Path, prune: float) -> None:
    whole = load_tvae(model)
    load_weights(whole.network, pruned(weights_of(whole.network), prune))
    whole.save(compressed, quantise=True)
    small, score = calibrated(load_tvae(compressed), restore(prepared, Prepared).valid)
    counts = {key: value for key, value in whole.notes.items() if isinstance(value, int)}
    replace(small, notes=counts | {"f1": round(score, 4)}).save(compressed, quantise=True)


@torch.inference_mode()
def _milliseconds(model: Path, examples: Sequence[Example]) -> float:
    """The network's own time for one RNA, without finding candidates."""
    network, timed = load_tvae(model).network, examples[:_RNAS_TIMED]
    batches = [
        labelled_batch(timed[k : k + _RNAS_PER_BATCH], torch.device("cpu"))[0]
        for k in range(0, len(timed), _RNAS_PER_BATCH)
    ]
    times = []
    for _ in range(3):
        start = time.process_time()
        for batch in batches:
            network.predict(batch, network.encode(batch))
        times.append(time.process_time() - start)
    return 1000 * min(times) / len(timed)


def summarise(
    model_files: Sequence[Path],
    prepared: Sequence[Path],
    curve_files: Sequence[Path],
    tables: TrainTables,
    record: Path,
    options: TrainOptions,
) -> None:
    """`prepared` holds each model's examples."""
    rows, valid = [], {path: restore(path, Prepared).valid[0] for path in set(prepared)}
    for model, examples in zip(model_files, prepared, strict=True):
        description, tensors = read_model(model, TVAE_FORMAT)
        network_bytes = sum(array.nbytes for name, array in tensors.items() if name.startswith("network/"))
        sizes = {
            "network_kb": network_bytes // 1000,
            "file_kb": model.stat().st_size // 1000,
            "profiles": len(description["families"]),
        }
        # A time differs from run to run, and tells something only beside another.
        speed = {"network_ms": _milliseconds(model, valid[examples]) if len(model_files) > 1 else None}
        rows.append({"model": model.stem} | description["notes"] | sizes | speed)
    write_frame(pd.DataFrame(rows), tables.models)
    write_frame(pd.concat(read_frame(curve).assign(model=curve.stem) for curve in curve_files), tables.curves)
    write_run_record(record, "train", options, ("numpy", "numba", "torch", "rapidfuzz"))
