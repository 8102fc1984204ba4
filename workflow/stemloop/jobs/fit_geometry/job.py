"""`fit_geometry`, as the runtime sees it."""

from typing import ClassVar

from stemloop.jobs.fit_geometry.files import NETWORK
from stemloop.jobs.fit_geometry.options import FitGeometryOptions
from stemloop.runtime.job import Job, counted
from stemloop.runtime.provenance import read_run_record


class FitGeometryJob(Job[FitGeometryOptions]):
    options_type = FitGeometryOptions
    products: ClassVar = {"network": [NETWORK]}
    main_inputs = ("data",)

    def finding(self) -> str:
        return f"Trained on {counted(read_run_record(self.folders.record)['counts']['trained_on'], 'chain')}"


JOB = FitGeometryJob
