"""`embed`, as the runtime sees it."""

from stemloop.jobs.embed.files import OPTIONAL_FEATURES, FeatureFiles, ZeroShotTables
from stemloop.jobs.embed.options import EmbedOptions, FeatureOptions, ZeroShotOptions
from stemloop.runtime.job import CommandJob, counted
from stemloop.runtime.options import part
from stemloop.runtime.provenance import read_run_record
from stemloop.runtime.sources import encoder_file, rna_files
from stemloop.runtime.steps import Step


class EmbedJob(CommandJob[EmbedOptions]):
    options_type = EmbedOptions

    def steps(self) -> dict[str, Step]:
        options, folders = self.options, self.folders
        files, encoder = FeatureFiles.within(folders.results), encoder_file(options.encoder)
        optional = {name: folders.results / OPTIONAL_FEATURES[name] for name in options.features}
        zero_shot = ZeroShotTables.within(folders.results).named() if options.valid else {}
        steps = {
            "features": Step(
                "jobs.embed.steps:write_features",
                sources=[rna_files(*options.inputs), encoder],
                outputs={"record": folders.record, **files.named(), **optional},
                params={"options": part(FeatureOptions, options)},
            )
        }
        if zero_shot:
            steps["structures"] = Step(
                "jobs.embed.structures:write_structures",
                sources=[rna_files(*options.inputs, *options.valid), encoder],
                outputs=zero_shot,
                params={"options": part(ZeroShotOptions, options)},
            )
        steps["report"] = Step(
            "jobs.embed.report:write_report",
            inputs={
                "record": folders.record,
                "rnas": files.rnas,
                "homology": files.homology,
                "neighbours": files.neighbours,
                **zero_shot,
            },
            outputs={"report": folders.report},
        )
        return steps

    def finding(self) -> str:
        return f"Embedded {counted(read_run_record(self.folders.record)['rnas'])}"


JOB = EmbedJob
