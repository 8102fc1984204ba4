"""Snakemake deletes a job's outputs before it runs the job. This check comes first, and protects users' files."""

import glob
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from stemloop.runtime.errors import InputError

_CLOCK_SLACK = 1e-3  # seconds; Snakemake stores times as floats
_NOBODYS = {".DS_Store", "Thumbs.db"}  # file browsers leave these


def _is_ours(job_or_rule: Any) -> bool:
    """A workflow that takes ours as a module has rules of its own too."""
    return {"step", "code", "command"} <= {*job_or_rule.params.keys()}


def _jobs_to_run(dag: Any) -> list[Any]:
    return [job for job in dag.needrun_jobs() if _is_ours(job)]


def _unplanned_shards(workflow: Any, jobs: list[Any]) -> Iterator[Any]:
    """The outputs already there of jobs that will only be planned once their section's input is split."""
    for folder in {Path(job.output[0]).parent.name for job in jobs if job.is_checkpoint}:
        for pattern in (output for rule in workflow.rules for output in rule.output):
            if folder in Path(pattern).parts and pattern.get_wildcard_names() == {"shard"}:
                for path in glob.glob(pattern.apply_wildcards({"shard": "[0-9]" * 6})):  # noqa: PTH207
                    yield pattern.new_from(path)


def _foreign_part(output: Path, finished: float | None) -> Path | None:
    """The output, or a file in it, that is not as it was when its job finished. None if there is nothing to lose."""
    is_folder = output.is_dir() and not output.is_symlink()
    parts = [path for path in output.rglob("*") if path.name not in _NOBODYS] if is_folder else [output]
    parts = [path for path in parts if path.is_symlink() or (path.is_file() and path.stat().st_size)]
    if finished is None or not parts:
        return next(iter(parts), None)
    if not is_folder:
        return output if abs(output.lstat().st_mtime - finished) > _CLOCK_SLACK else None
    # A file that was moved in keeps its old time, but its folder takes a new one.
    touched = {path for path in (output, *output.rglob("*")) if path.lstat().st_mtime > finished + _CLOCK_SLACK}
    suspects = [path for path in parts if path in touched or path.parent in touched]
    return next((path for path in suspects if path.lstat().st_ctime > finished + _CLOCK_SLACK), None)


def _refuse_inputs(workflow: Any, doomed: list[Any], given: Mapping[Path, str]) -> None:
    """A section may name another's result by its path, which Snakemake then makes first. It may never name its own."""
    outputs = [Path(output) for rule in workflow.rules if _is_ours(rule) for output in rule.output]
    real, spelt = {Path(output).resolve() for output in doomed}, set(doomed)
    own = {name: {path.resolve() for path in outputs if name in path.parts} for name in set(given.values())}
    for source, section in given.items():
        places = {(path := source.resolve()), *path.parents}
        if places & own[section] or (places & real and str(source) not in spelt):
            raise InputError(f"{source} is an input, and this run would replace it; copy it out of results/")


def refuse_to_lose_files(workflow: Any, given: Mapping[Path, str]) -> None:
    """Raise an InputError if a job that is about to run would replace an input, or a file that no job wrote.

    `given` holds each path that the config names, with the section that names it.
    """
    history, jobs = workflow.persistence, _jobs_to_run(workflow.dag)
    cut_off = {file for job in jobs for file in workflow.async_run(history.incomplete(job))}
    outputs = [*(output for job in jobs for output in job.output), *_unplanned_shards(workflow, jobs)]
    doomed = [output for output in outputs if os.path.lexists(output)]
    _refuse_inputs(workflow, doomed, given)
    foreign = [
        _foreign_part(Path(output), record.endtime if (record := history.metadata(output)) else None)
        for output in doomed
        if output not in cut_off
    ]
    for job in jobs:
        if not any(map(history.metadata, job.output)):
            foreign += [log for log in map(Path, job.log) if _is_foreign_log(log)]
    if path := next(filter(None, foreign), None):
        raise InputError(
            f"{path} is not as a run of the workflow in this folder left it, and this run would replace it; "
            "move or delete it"
        )


def _is_foreign_log(log: Path) -> bool:
    return log.is_file() and log.stat().st_size > 0 and b"stemloop" not in log.read_bytes()
