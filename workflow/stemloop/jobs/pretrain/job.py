"""`pretrain`, as the runtime sees it."""

from typing import ClassVar

from stemloop.jobs.pretrain.files import ENCODER
from stemloop.jobs.pretrain.options import PretrainOptions
from stemloop.runtime.errors import InputError
from stemloop.runtime.files import Folders
from stemloop.runtime.job import Job, counted
from stemloop.runtime.provenance import read_run_record


class PretrainJob(Job[PretrainOptions]):
    options_type = PretrainOptions
    products: ClassVar = {"encoder": [ENCODER]}
    main_inputs = ("data",)

    def __init__(self, options: PretrainOptions, folders: Folders) -> None:
        super().__init__(options, folders)
        if options.width % (2 * options.heads):
            raise InputError("pretrain.width must be a multiple of twice pretrain.heads")

    def finding(self) -> str:
        return f"Trained an encoder on {counted(read_run_record(self.folders.record)['counts']['trained_on'])}"


JOB = PretrainJob
