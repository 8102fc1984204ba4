"""`fold`, as the runtime sees it."""

from typing import ClassVar

from stemloop.formats.suffixes import CONSTRAINT_SUFFIXES, REACTIVITY_SUFFIXES
from stemloop.formats.tables import read_result_rows
from stemloop.jobs.fold.files import EXPORTS, FOLDERS, FoldTables
from stemloop.jobs.fold.options import FoldInputs, FoldOptions, ShardOptions
from stemloop.runtime.job import CommandJob, counted
from stemloop.runtime.options import part
from stemloop.runtime.sources import Source, model_file, rna_files
from stemloop.runtime.steps import Step


class FoldJob(CommandJob[FoldOptions]):
    options_type = FoldOptions
    products: ClassVar = {
        kind: [FoldTables.within(FOLDERS.results).structures] for kind in ("rnas", "train", "predictions")
    }

    def steps(self, shard: str = "000000") -> dict[str, Step]:
        """A command folds one shard. The workflow gives a wildcard, and gathers all the shards that were made."""
        options, folders = self.options, self.folders
        tables, shards = FoldTables.within(folders.results), folders.work / "shards"
        shard_tables = folders.work / "tables" / shard
        model = model_file(options.model, options.method)
        steps = {
            "split": Step(
                "jobs.fold.steps:split_inputs",
                sources=[
                    rna_files(*options.inputs),
                    Source(options.reactivities, REACTIVITY_SUFFIXES),
                    Source(options.constraints, CONSTRAINT_SUFFIXES),
                ],
                outputs={"shards": shards},
                params={"options": part(FoldInputs, options), "shard_bases": options.shard_bases},
            ),
            "shard": Step(
                "jobs.fold.steps:fold_shard",
                sources=[model, rna_files(*options.families)],
                inputs={"shard": shards / f"{shard}.pickle"},
                outputs={"folder": shard_tables},
                params={"options": part(ShardOptions, options)},
            ),
            "gather": Step("jobs.fold.tables:gather_tables", inputs={"parts": [shard_tables]}, outputs=tables.named()),
            "record": Step(
                "jobs.fold.steps:record_run",
                sources=[model],
                inputs={"after": tables.structures},
                outputs={"record": folders.record},
                params={"options": options},
            ),
        }
        for kind in options.export:
            steps[f"export_{kind}"] = Step(
                "jobs.fold.tables:export_structures",
                inputs={"structures": tables.structures},
                outputs={"exported": folders.results / EXPORTS[kind]},
                params={"kind": kind},
            )
        if options.report:
            steps["report"] = Step(
                "jobs.fold.report:write_report",
                inputs={"record": folders.record, **tables.named()},
                outputs={"report": folders.report},
            )
        return steps

    def finding(self) -> str:
        rows = read_result_rows(FoldTables.within(self.folders.results).structures)
        is_known = [row["supported_by"] not in ("", "none") for row in rows]
        return f"Folded {counted(len(is_known))}" + f", {sum(is_known):,} of a known family" * any(is_known)


JOB = FoldJob
