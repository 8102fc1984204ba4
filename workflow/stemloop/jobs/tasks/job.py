"""`tasks`, as the runtime sees it."""

from collections.abc import Mapping
from typing import Any, Self

from stemloop.formats.tables import read_result_rows
from stemloop.jobs.tasks.files import TaskTables, task_folders
from stemloop.jobs.tasks.options import TaskOptions
from stemloop.runtime.errors import InputError
from stemloop.runtime.files import Folders
from stemloop.runtime.job import Job
from stemloop.runtime.options import from_mapping


class TasksJob(Job[dict[str, TaskOptions]]):
    """Its options hold each task under its name."""

    main_inputs = ("train",)

    @classmethod
    def of(cls, section: Mapping[str, Any], seed: int, folders: Folders) -> Self:
        tasks = {name: from_mapping(TaskOptions, {**keys, "seed": seed}) for name, keys in section.items()}
        for name, task in tasks.items():
            if task.kind == "site" and task.long_rnas == "truncate":
                raise InputError(f"tasks.{name}: a site task needs every base, so long_rnas cannot be truncate")
        return cls(tasks, folders)

    def finding(self) -> str:
        scores = []
        for name in self.options:
            kept = next(read_result_rows(TaskTables.within(task_folders(name).results).metrics))
            measure = "f1" if kept.get("f1") else "rmse"
            scores.append(f"{name} has {measure.upper()} {float(kept[measure] or 'nan'):.3g} on its test set")
        return "; ".join(scores)


JOB = TasksJob
