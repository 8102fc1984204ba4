"""`stemloop predict`: a saved task model on new sequences."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stemloop.formats.frames import write_frame
from stemloop.formats.reader import read_records
from stemloop.formats.records import Record
from stemloop.formats.suffixes import SUFFIXES
from stemloop.formats.text import files_in
from stemloop.jobs.tasks.files import MODEL
from stemloop.runtime.staging import staged_file
from stemloop.tasks.model import KEPT, TaskModel
from stemloop.tasks.problem import log_probabilities


def prediction_table(model: TaskModel, records: Sequence[Record], scores: NDArray) -> pd.DataFrame:
    """A row for each RNA. A `site` task gives one character a base, and probabilities with commas between."""
    classes, predictions = model.problem.classes, model.blends[KEPT].predictions(scores)
    table = {"id": [record.id for record in records]}
    if not classes:
        return pd.DataFrame({**table, "prediction": predictions})
    columns = {"prediction": np.array(classes)[predictions]}
    columns |= {f"p_{name}": p for name, p in zip(classes, np.exp(log_probabilities(scores)).T, strict=True)}
    if model.problem.kind != "site":
        return pd.DataFrame({**table, **columns})
    ends = np.cumsum([len(record.sequence) for record in records])[:-1]
    table["prediction"] = [*map("".join, np.split(columns.pop("prediction"), ends))]
    for name, chances in columns.items():
        table[name] = [",".join([f"{p:.3f}" for p in own.tolist()]) for own in np.split(chances, ends)]
    return pd.DataFrame(table)


def predict_files(model: Path, inputs: Sequence[Path], out: Path, device: str, threads: int) -> int:
    """`model` is a task's file or its folder of results."""
    model = model / MODEL if model.is_dir() else model
    trained, records = TaskModel.load(model, device), read_records(inputs)
    with staged_file(out, [model, *files_in(inputs, SUFFIXES, quiet=True)]) as scratch:
        scores = trained.scores([record.sequence for record in records], [KEPT], threads)[KEPT]
        write_frame(prediction_table(trained, records, scores), scratch)
    return len(records)
