"""`tasks`: reading a task's files, and the check for test RNAs that the training set gives away."""

from pathlib import Path

import pandas as pd

from stemloop.datasets.similarity import close_neighbours
from stemloop.formats.frames import write_frame
from stemloop.formats.labelled import read_labelled
from stemloop.formats.records import Record, length_of
from stemloop.jobs.tasks.options import TaskData
from stemloop.runtime.errors import InputError, located
from stemloop.tasks.problem import Problem
from stemloop.tasks.splits import set_aside

SIMILAR = 0.8
_MOST_BASES = 500_000_000
_TEST_SHARE = 0.2
_VALID_SHARE = 0.15
_MOST_VALIDATED = 2000


def _read_checked(path: str, problem: Problem) -> list[Record]:
    records = read_labelled(Path(path))
    with located(path):
        problem.targets(records)
    return records


def _all_training(options: TaskData) -> tuple[Problem, list[Record]]:
    records = read_labelled(Path(options.train))
    with located(options.train):
        if (bases := sum(map(length_of, records))) > _MOST_BASES:
            raise InputError(f"it has {bases:,} bases; the limit for training is {_MOST_BASES:,}")
        return Problem.of(records, options), records


def read_training(options: TaskData) -> tuple[Problem, list[Record], list[Record]]:
    """The problem, and the RNAs to train and to validate on. Of `test`, this needs only whether there is one."""
    problem, records = _all_training(options)
    with located(options.train):
        if not options.test:
            records = set_aside(records, problem, _TEST_SHARE, options.seed)[0]
        if not options.valid:
            share = min(_VALID_SHARE, _MOST_VALIDATED / len(records))
            return problem, *set_aside(records, problem, share, options.seed)
    return problem, records, _read_checked(options.valid, problem)


def read_test(options: TaskData) -> list[Record]:
    problem, records = _all_training(options)
    if options.test:
        return _read_checked(options.test, problem)
    return set_aside(records, problem, _TEST_SHARE, options.seed)[1]


def check_overlap(overlap: Path, options: TaskData) -> None:
    """For each test RNA, the nearest that a model may have learnt from."""
    (_, train, valid), test = read_training(options), read_test(options)
    known = train + valid
    nearest, identities = close_neighbours([rna.sequence for rna in test], [rna.sequence for rna in known])
    columns = {"id": [rna.id for rna in test], "nearest": [known[k].id for k in nearest], "identity": identities}
    write_frame(pd.DataFrame(columns), overlap)
