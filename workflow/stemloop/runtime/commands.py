"""Running a job as a command: its steps one after another in this process, with the results staged."""

from pathlib import Path
from typing import TypeVar

from stemloop.runtime.config import input_paths
from stemloop.runtime.files import Folders
from stemloop.runtime.job import CommandJob
from stemloop.runtime.options import plain
from stemloop.runtime.staging import WORK, staged_results

AnyJob = TypeVar("AnyJob", bound=CommandJob)


def run_job(name: str, kind: type[AnyJob], options: object, out: Path, threads: int) -> AnyJob:
    """Write the job's results into `out`, and return the job with its files there."""
    finished = kind(options, Folders(out, out / WORK))
    names = [path.name for path in finished.results()]
    with staged_results(name, out, names, input_paths(name, plain(options))) as scratch:
        for step in kind(options, Folders(scratch, scratch / WORK)).steps().values():
            step.run(threads)
    return finished
