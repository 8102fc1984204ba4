"""`consensus`, as the runtime sees it."""

from typing import ClassVar

from stemloop.formats.suffixes import CONSTRAINT_SUFFIXES, REACTIVITY_SUFFIXES
from stemloop.formats.tables import read_result_rows
from stemloop.jobs.consensus.files import FOLDERS, ConsensusFiles
from stemloop.jobs.consensus.options import ConsensusOptions, InputOptions
from stemloop.paths import CONSENSUS_NETWORK
from stemloop.runtime.job import CommandJob, counted
from stemloop.runtime.options import part
from stemloop.runtime.sources import Source, model_file, rna_files
from stemloop.runtime.steps import Step

_RESULTS = ConsensusFiles.within(FOLDERS.results)


class ConsensusJob(CommandJob[ConsensusOptions]):
    options_type = ConsensusOptions
    products: ClassVar = {
        "rnas": [_RESULTS.structures],
        "predictions": [_RESULTS.structures],
        "train": [_RESULTS.alignments],
    }

    def steps(self) -> dict[str, Step]:
        options, folders = self.options, self.folders
        files, views = ConsensusFiles.within(folders.results), folders.work / "views.pickle"
        steps = {
            "fold": Step(
                "jobs.consensus.steps:fold_inputs",
                sources=[
                    rna_files(*options.inputs, *options.search, *options.families),
                    Source(options.reactivities, REACTIVITY_SUFFIXES),
                    Source(options.constraints, CONSTRAINT_SUFFIXES),
                    model_file(options.model),
                    model_file(None, "loop"),
                    model_file(str(CONSENSUS_NETWORK)),
                ],
                outputs={**files.named(), "views": views},
                params={"options": part(InputOptions, options)},
            ),
            "record": Step(
                "jobs.consensus.steps:record_run",
                inputs={"after": files.structures},
                outputs={"record": folders.record},
                params={"options": options},
            ),
        }
        if options.report:
            steps["report"] = Step(
                "jobs.consensus.report:write_report",
                inputs={"record": folders.record, "sets": files.sets, "views": views},
                outputs={"report": folders.report},
            )
        return steps

    def finding(self) -> str:
        sets = list(read_result_rows(ConsensusFiles.within(self.folders.results).sets))
        members, left_out, covarying = (
            sum(int(row[key]) for row in sets) for key in ("members", "left_out", "covarying")
        )
        aside = f" ({left_out:,} left out)" * bool(left_out)
        folded = f"Folded {counted(members)}{aside} in {counted(len(sets), 'set')}"
        return f"{folded}, with {counted(covarying, 'covarying pair')}"


JOB = ConsensusJob
