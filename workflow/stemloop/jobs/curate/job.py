"""`curate`, as the runtime sees it."""

from collections.abc import Collection
from dataclasses import replace
from typing import ClassVar

from stemloop.formats.tables import read_result_rows
from stemloop.jobs.curate.files import DOWNLOADS, SETS, TABLES
from stemloop.jobs.curate.options import CurateOptions
from stemloop.runtime.config import is_url
from stemloop.runtime.errors import InputError
from stemloop.runtime.files import Folders
from stemloop.runtime.job import Job, counted, short_digest
from stemloop.runtime.sources import Source, rna_files


class CurateJob(Job[CurateOptions]):
    options_type = CurateOptions
    products: ClassVar = {
        "train": [SETS.train],
        "valid": [SETS.valid],
        "test": [SETS.test],
        "rnas": [SETS.train, SETS.valid, SETS.test],
    }
    programs = ("cd-hit-est", "blastn")

    def __init__(self, options: CurateOptions, folders: Folders) -> None:
        super().__init__(options, folders)
        if not options.shares[0]:
            raise InputError("curate.shares: the training set's share must be above 0")
        if options.holdout and options.split == "stream":
            raise InputError("curate.holdout cannot be honoured when split is stream, which compares no sequences")
        # By the name of the folder that each goes into.
        self.downloads = {short_digest(entry.path): entry for entry in options.inputs if is_url(entry.path)}
        self.local_inputs = [
            replace(entry, path=str(DOWNLOADS / short_digest(entry.path))) if is_url(entry.path) else entry
            for entry in options.inputs
        ]

    def sources(self) -> list[Source]:
        downloaded = Source([str(DOWNLOADS / name) for name in self.downloads])
        return [downloaded, rna_files(*(entry.path for entry in self.options.inputs), *self.options.holdout)]

    def needed_programs(self) -> Collection[str]:
        return () if self.options.split == "stream" else self.programs[: 2 if self.options.holdout else 1]

    def finding(self) -> str:
        first, *_, last = read_result_rows(TABLES.steps)
        return f"Kept {int(last['left']):,} of {counted(int(first['left']))}"


JOB = CurateJob
