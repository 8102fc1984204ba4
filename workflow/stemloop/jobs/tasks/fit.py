"""`tasks`: training one task's model."""

from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import torch

from stemloop.formats.frames import write_frame
from stemloop.jobs.tasks.data import read_training
from stemloop.jobs.tasks.options import TaskOptions
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.devices import choose_device
from stemloop.runtime.launch import resumable
from stemloop.runtime.parallel import library_threads
from stemloop.tasks.fit import fit_task


def fit(
    loop_model: Path, model: Path, validation: Path, checkpoints: Path, options: TaskOptions, code: str, threads: int
) -> None:
    choose_device(options.device)
    torch.set_flush_denormal(True)
    problem, train, valid = read_training(options)
    sources = [Path(source) for source in (options.train, options.valid, options.encoder) if source]
    with ExitStack() as stack, library_threads(threads):

        def checkpoint(name: str) -> Checkpoint:
            return stack.enter_context(resumable(checkpoints / f"{name}.checkpoint", options, code, sources))

        trained, rows = fit_task(problem, train, valid, options, threads, checkpoint, loop_model)
        trained.save(model)
        write_frame(pd.DataFrame(rows).assign(rnas=len(valid)), validation)
