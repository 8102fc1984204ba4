"""`tasks`: training one task's model."""

from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import torch

from stemloop.config import Config
from stemloop.formats.frames import write_frame
from stemloop.jobs.launch import resumable
from stemloop.jobs.task_data import read_training
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.devices import choose_device
from stemloop.parallel import library_threads
from stemloop.tasks.fit import fit_task


def fit(model: Path, validation: Path, options: Config, code: str, threads: int) -> None:
    choose_device(options["device"])
    torch.set_flush_denormal(True)
    problem, train, valid = read_training(options)
    sources = [Path(options[key]) for key in ("train", "valid", "encoder") if options[key]]
    with ExitStack() as stack, library_threads(threads):

        def checkpoint(name: str) -> Checkpoint:
            return stack.enter_context(resumable(validation.with_name(name), options, code, sources))

        trained, rows = fit_task(problem, train, valid, options, threads, checkpoint)
        trained.save(model)
        write_frame(pd.DataFrame(rows).assign(rnas=len(valid)), validation)
