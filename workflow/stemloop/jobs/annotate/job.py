"""`annotate`, as the runtime sees it."""

from collections.abc import Collection
from typing import ClassVar

from stemloop.formats.tables import read_result_rows
from stemloop.jobs.annotate.files import STRUCTURES, TABLES
from stemloop.jobs.annotate.options import AnnotateOptions
from stemloop.runtime.errors import InputError
from stemloop.runtime.files import Folders
from stemloop.runtime.job import Job, counted
from stemloop.runtime.sources import predictor_files

_PROGRAMS = {"contrafold": "contrafold", "bpfold": "BPfold"}  # by the member that runs each


class AnnotateJob(Job[AnnotateOptions]):
    options_type = AnnotateOptions
    products: ClassVar = {kind: [STRUCTURES] for kind in ("rnas", "train", "predictions")}
    programs = tuple(_PROGRAMS.values())

    def __init__(self, options: AnnotateOptions, folders: Folders) -> None:
        super().__init__(options, folders)
        sources = [member.source for member in options.members]
        self.member_files = predictor_files(*sources)
        self.outside_members = [source for source in sources if source in _PROGRAMS]
        if "bpfold" in sources and not options.bpfold_checkpoints:
            raise InputError("annotate.bpfold_checkpoints must name the folder of BPfold's weights")

    def needed_programs(self) -> Collection[str]:
        return [_PROGRAMS[source] for source in self.outside_members]

    def finding(self) -> str:
        rnas = sum(int(row["rnas"]) for row in read_result_rows(TABLES.distributions) if row["measure"] == "length")
        return f"Gave {counted(rnas)} a structure"


JOB = AnnotateJob
