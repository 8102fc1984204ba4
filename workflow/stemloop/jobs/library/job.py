"""`library`, as the runtime sees it."""

from typing import ClassVar

from stemloop.jobs.library.files import MODEL
from stemloop.jobs.library.options import LibraryOptions
from stemloop.runtime.errors import InputError
from stemloop.runtime.files import Folders
from stemloop.runtime.job import Job
from stemloop.runtime.provenance import read_run_record


class LibraryJob(Job[LibraryOptions]):
    options_type = LibraryOptions
    products: ClassVar = {"model": [MODEL], "predictions": [MODEL]}
    main_inputs = ("alignments", "structures")

    def __init__(self, options: LibraryOptions, folders: Folders) -> None:
        super().__init__(options, folders)
        if not options.alignments and not options.structures:
            raise InputError("library needs alignments or structures")

    def finding(self) -> str:
        record = read_run_record(self.folders.record)
        return f"The model knows {record['families']:,} families, {record['given']:,} of them from your files"


JOB = LibraryJob
