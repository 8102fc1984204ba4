"""`fold`, as the runtime sees it."""

from pathlib import Path
from typing import ClassVar

from stemloop.formats.suffixes import CONSTRAINT_SUFFIXES, REACTIVITY_SUFFIXES
from stemloop.formats.tables import read_result_rows
from stemloop.jobs.fold.files import ACCESSIBILITY, EXPORTS, FOLDERS, ChangeTables, FoldTables
from stemloop.jobs.fold.options import ChangeOptions, FoldInputs, FoldOptions, ShardOptions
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
        model = model_file(options.model, options.method_for())
        accessibility = {"accessibility": folders.results / ACCESSIBILITY} if options.accessibility else {}
        changes = ChangeTables.within(folders.results).named() if options.compares else {}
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
            "gather": Step(
                "jobs.fold.tables:gather_tables",
                inputs={"parts": [shard_tables]},
                outputs=tables.named() | accessibility,
            ),
            "record": Step(
                "jobs.fold.steps:record_run",
                sources=[model],
                inputs={"structures": tables.structures, "binding": tables.binding},
                outputs={"record": folders.record},
                params={"options": options},
            ),
        }
        if changes:
            # Before the folding, so that a mistyped variant is refused at once.
            steps = {"split": steps["split"], "changes": self._changes(shards, changes), **steps}
        for kind in options.export:
            steps[f"export_{kind}"] = Step(
                "jobs.fold.exports:export_structures",
                inputs={"structures": tables.structures, "bases": tables.bases},
                outputs={"exported": folders.results / EXPORTS[kind]},
                params={"kind": kind},
            )
        if options.report:
            steps["report"] = Step(
                "jobs.fold.report:write_report",
                inputs={"record": folders.record, **tables.named(), **accessibility, **changes},
                outputs={"report": folders.report},
            )
        return steps

    def _changes(self, shards: Path, tables: dict[str, Path]) -> Step:
        options = self.options
        return Step(
            "jobs.fold.changes:write_changes",
            sources=[
                model_file(options.model, options.method_for()),
                rna_files(*options.families),
                Source(options.variant_tables),
                Source(options.other_reactivities, REACTIVITY_SUFFIXES),
            ],
            inputs={"shards": shards},
            outputs=tables,
            params={"options": part(ChangeOptions, options)},
        )

    def finding(self) -> str:
        rows = read_result_rows(FoldTables.within(self.folders.results).structures)
        is_known = [row["supported_by"] not in ("", "none") for row in rows]
        switches = sum(row["state"] == "2" for row in read_result_rows(FoldTables.within(self.folders.results).states))
        known = f", {sum(is_known):,} of a known family" * any(is_known)
        by_vienna = f" with ViennaRNA, for the {' and '.join(self.options.unusual)}" * bool(self.options.unusual)
        return f"Folded {counted(len(is_known))}{by_vienna}{known}" + f", {switches:,} with several states" * (
            switches > 0
        )


JOB = FoldJob
