"""`scan`, as the runtime sees it."""

from stemloop.formats.tables import read_result_rows
from stemloop.jobs.scan.files import HitFiles, StretchFiles
from stemloop.jobs.scan.limits import bases_in_a_day
from stemloop.jobs.scan.options import ScanOptions, SearchOptions, WindowOptions
from stemloop.runtime.job import CommandJob, counted
from stemloop.runtime.options import part
from stemloop.runtime.sources import model_file, rna_files
from stemloop.runtime.steps import Step


class ScanJob(CommandJob[ScanOptions]):
    options_type = ScanOptions

    def steps(self, shard: str = "000000") -> dict[str, Step]:
        """A command scans one shard. The workflow gives a wildcard, and gathers all the shards that were made."""
        options, folders = self.options, self.folders
        hits, stretches = HitFiles.within(folders.results), StretchFiles.within(folders.results)
        shards, catalogue = folders.work / "shards", folders.work / "sequences.pickle"
        pieces, matches, scores = (folders.work / kind / f"{shard}.pickle" for kind in ("shards", "matches", "scores"))
        library = [model_file(options.model), rna_files(*options.families)]
        # The limit is on one job, so smaller shards lift it.
        most_bases = limit if (limit := bases_in_a_day(options)) < options.shard_bases else None
        steps = {
            "split": Step(
                "jobs.scan.steps:split_inputs",
                sources=[rna_files(*options.inputs)],
                outputs={"shards": shards, "catalogue": catalogue},
                params={"inputs": options.inputs, "shard_bases": options.shard_bases, "most_bases": most_bases},
            ),
            "search": Step(
                "jobs.scan.steps:search_shard",
                sources=library,
                inputs={"shard": pieces, "catalogue": catalogue},
                outputs={"matches": matches},
                params={"options": part(SearchOptions, options)},
            ),
            "hits": Step(
                "jobs.scan.steps:gather_hits",
                sources=library,
                inputs={"parts": [matches], "catalogue": catalogue},
                outputs=hits.named(),
                params={"folding": options.hit_folding()},
            ),
        }
        if options.structured:
            steps["shuffle"] = Step(
                "jobs.scan.steps:shuffle_shard",
                sources=[model_file(None, "loop")],
                inputs={"shard": pieces},
                outputs={"scores": scores},
                params={"options": part(WindowOptions, options)},
            )
            steps["stretches"] = Step(
                "jobs.scan.steps:gather_stretches",
                inputs={"parts": [scores], "catalogue": catalogue},
                outputs=stretches.named(),
                params={"fdr": options.fdr, "folding": options.stretch_folding()},
            )
        steps["record"] = Step(
            "jobs.scan.steps:record_run",
            inputs={"after": [hits.hits, *[stretches.stretches] * options.structured]},
            outputs={"record": folders.record},
            params={"options": options},
        )
        if options.report:
            on_request = {"windows": stretches.windows, "stretches": stretches.stretches}
            steps["report"] = Step(
                "jobs.scan.report:write_report",
                inputs={"record": folders.record, "sequences": hits.sequences, "hits": hits.hits}
                | {name: path if options.structured else None for name, path in on_request.items()},
                outputs={"report": folders.report},
            )
        return steps

    def finding(self) -> str:
        files = HitFiles.within(self.folders.results)
        families = [(row["accession"], row["name"]) for row in read_result_rows(files.hits)]
        kinds = len(set(families))
        found = f"{counted(len(families), 'hit')} of {kinds:,} {'family' if kinds == 1 else 'families'}"
        found = found if families else "no known family"
        if self.options.structured:
            count = sum(1 for _ in read_result_rows(StretchFiles.within(self.folders.results).stretches))
            found += f" and {count:,} structured stretch{'es' * (count != 1)}"
        return f"Found {found} in {counted(sum(1 for _ in read_result_rows(files.sequences)), 'sequence')}"


JOB = ScanJob
