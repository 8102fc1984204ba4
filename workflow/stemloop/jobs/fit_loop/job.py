"""`fit_loop`, as the runtime sees it."""

from typing import ClassVar

from stemloop.jobs.fit_loop.files import MODEL
from stemloop.jobs.fit_loop.options import FitLoopOptions
from stemloop.runtime.job import Job, counted
from stemloop.runtime.provenance import read_run_record


class FitLoopJob(Job[FitLoopOptions]):
    options_type = FitLoopOptions
    products: ClassVar = {"model": [MODEL], "predictions": [MODEL]}
    main_inputs = ("data",)

    def finding(self) -> str:
        return f"Fitted a loop model to {counted(read_run_record(self.folders.record)['fitted_on'])}"


JOB = FitLoopJob
