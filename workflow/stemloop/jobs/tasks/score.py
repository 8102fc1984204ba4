"""`tasks`: the one use of a task's test set."""

from pathlib import Path

import numpy as np
import pandas as pd

from stemloop.formats.frames import read_frame, write_frame
from stemloop.jobs.tasks.data import SIMILAR, read_test
from stemloop.jobs.tasks.files import TaskTables
from stemloop.jobs.tasks.options import TaskOptions
from stemloop.jobs.tasks.predict import prediction_table
from stemloop.runtime.provenance import write_run_record
from stemloop.tasks.intervals import intervals
from stemloop.tasks.model import KEPT, TaskModel
from stemloop.tasks.scoring import confusion, curves, metrics


def score(
    model: Path,
    validation: Path,
    overlap: Path,
    predictions: Path,
    tables: TaskTables,
    record: Path,
    task: str,
    options: TaskOptions,
    threads: int,
) -> None:
    trained = TaskModel.load(model, options.device)
    records = read_test(options)
    problem, kept = trained.problem, trained.blends[KEPT]
    scores = trained.scores([rna.sequence for rna in records], [*trained.blends], threads)
    write_frame(prediction_table(trained, records, scores[KEPT]), predictions)

    targets, identities = problem.targets(records), read_frame(overlap)["identity"].to_numpy()
    subsets = {
        "test": identities >= 0,
        "test without duplicates": identities < 1,
        "test without similar": identities < SIMILAR,
    }
    rows, sizes = [], [len(rna.sequence) if problem.kind == "site" else 1 for rna in records]
    rna_of = np.repeat(np.arange(len(records)), sizes)
    for subset, rnas in subsets.items():
        if not rnas.any():
            continue
        items = rnas[rna_of]
        called = {name: trained.blends[name].predictions(own[items]) for name, own in scores.items()}
        limits = intervals(problem, targets[items], called, rna_of[items], KEPT, options.seed)
        for name, own in scores.items():
            figures = metrics(problem, targets[items], own[items], called[name])
            rows.append({"set": subset, "model": name, "rnas": rnas.sum(), **figures, **limits[name]})
    write_frame(pd.concat([pd.DataFrame(rows), read_frame(validation)]), tables.metrics)
    write_frame(confusion(problem, targets, kept.predictions(scores[KEPT])), tables.confusion)
    write_frame(curves(problem, targets, scores[KEPT]), tables.curves)
    facts = {"task": task, "classes": problem.classes, "balance": problem.balance, "weights": kept.weights}
    facts |= {"threshold": kept.threshold, "duplicates": int((identities == 1).sum())}
    facts |= {"similar": int((identities >= SIMILAR).sum())}
    write_run_record(record, "tasks", options, ("numpy", "scikit-learn", "torch"), None, **facts)
