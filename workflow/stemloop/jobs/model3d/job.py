"""`model3d`, as the runtime sees it."""

from pathlib import Path

from stemloop.formats.suffixes import COORDINATE_SUFFIXES
from stemloop.formats.tables import read_result_rows
from stemloop.jobs.model3d.files import TABLE, model_name, models_folder
from stemloop.jobs.model3d.options import BuildOptions, Model3dOptions
from stemloop.paths import BUNDLED_NETWORKS, TEMPLATE_LIBRARY
from stemloop.runtime.job import CommandJob, counted
from stemloop.runtime.options import part
from stemloop.runtime.sources import Source, model_file, rna_files
from stemloop.runtime.steps import Step


class Model3dJob(CommandJob[Model3dOptions]):
    options_type = Model3dOptions

    def steps(self) -> dict[str, Step]:
        options, folders = self.options, self.folders
        models, table = models_folder(folders), folders.results / TABLE
        checked, built = folders.work / "checked", folders.work / "built.tsv"
        natives = Source(options.natives, COORDINATE_SUFFIXES)
        network = str(BUNDLED_NETWORKS["geometry"]) if options.network == "bundled" else options.network
        return {
            "check": Step(
                "jobs.model3d.scores:check_inputs",
                sources=[rna_files(*options.inputs), natives],
                outputs={"checked": checked},
                params={"inputs": options.inputs, "natives": options.natives},
            ),
            "build": Step(
                "jobs.model3d.steps:build_models",
                sources=[
                    rna_files(*options.inputs, *options.alignments),
                    Source(options.templates, COORDINATE_SUFFIXES),
                    Source([network, str(TEMPLATE_LIBRARY)]),
                    model_file(options.fold_model),
                ],
                outputs={"models": models, "built": built},
                params={"options": part(BuildOptions, options)},
            ),
            "score": Step(
                "jobs.model3d.scores:score_models",
                sources=[natives],
                inputs={"after": checked, "models": models, "built": built},
                outputs={"table": table, "record": folders.record},
                params={"options": options},
            ),
            "report": Step(
                "jobs.model3d.report:write_report",
                inputs={"table": table, "models": models, "record": folders.record},
                outputs={"report": folders.report},
            ),
        }

    def results(self) -> list[Path]:
        results = super().results()
        if self.folders.results not in results:
            return results
        from stemloop.jobs.model3d.targets import model_stems, read_targets

        results.remove(self.folders.results)
        stems, ranks = model_stems(read_targets(self.options.inputs)), range(1, self.options.models + 1)
        names = [model_name(stem, rank) for stem in stems for rank in ranks]
        return [*results, *(self.folders.results / f"{name}.{suffix}" for name in names for suffix in ("pdb", "cif"))]

    def finding(self) -> str:
        bases = [row["basis"] for row in read_result_rows(self.folders.results / TABLE) if row["rank"] == "1"]
        return f"Modelled {counted(len(bases))}, {len(bases) - bases.count('sketch')} with a template"


JOB = Model3dJob
