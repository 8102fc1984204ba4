"""What the runtime asks of a job. Each `jobs/NAME/job.py` answers in a class, and imports no numerical library."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Generic, Self

from stemloop.runtime.files import Folders
from stemloop.runtime.options import Options, from_mapping
from stemloop.runtime.steps import Step


class Job(Generic[Options]):
    options_type: ClassVar[type]
    # What it hands to a section that names it, by the kind of input (`x-input` in the schemas).
    products: ClassVar[Mapping[str, Sequence[Path]]] = {}
    # The outside programs that it may run. Of names joined by |, any one will do.
    programs: ClassVar[Sequence[str]] = ()
    # A section that has one of these keys is the user's own, and no tweak of the example.
    main_inputs: ClassVar[Collection[str]] = ("inputs",)

    def __init__(self, options: Options, folders: Folders) -> None:
        """Raises an InputError for options that do not go together."""
        self.options = options
        self.folders = folders

    @classmethod
    def of(cls, section: Mapping[str, Any], seed: int, folders: Folders) -> Self:
        return cls(from_mapping(cls.options_type, {**section, "seed": seed}), folders)

    @staticmethod
    def complete(section: dict[str, Any]) -> None:
        """Fill in the keys whose default depends on another key, before the names of sections give way to files."""

    def needed_programs(self) -> Collection[str]:
        return ()

    def finding(self) -> str:
        """What a finished run found, in a line."""
        raise NotImplementedError


class CommandJob(Job[Options]):
    """A job that also runs as a command, without Snakemake. Both take the steps from here."""

    def steps(self) -> dict[str, Step]:
        """By name, in an order in which they can run."""
        raise NotImplementedError

    def results(self) -> list[Path]:
        outputs = (path for step in self.steps().values() for path in step.outputs.values())
        return [path for path in outputs if not path.is_relative_to(self.folders.work)]


def job_type(name: str) -> type[Job]:
    return import_module(f"stemloop.jobs.{name}.job").JOB


def short_digest(text: str) -> str:
    """A name for a URL or a source that is safe in a path."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def counted(number: int, noun: str = "RNA") -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
