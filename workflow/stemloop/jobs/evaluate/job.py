"""`evaluate`, as the runtime sees it."""

from pathlib import Path
from typing import Any

from stemloop.formats.tables import read_result_rows
from stemloop.jobs.evaluate.files import EvaluateTables
from stemloop.jobs.evaluate.options import EvaluateOptions
from stemloop.runtime.job import CommandJob, short_digest
from stemloop.runtime.sources import predictor_files, rna_files
from stemloop.runtime.steps import Step


class EvaluateJob(CommandJob[EvaluateOptions]):
    options_type = EvaluateOptions
    main_inputs = ("references",)

    @staticmethod
    def complete(section: dict[str, Any]) -> None:
        if section["references"] == ["curate"]:
            section["training"] = section["training"] or ["curate"]

    def _predictions(self, source: str) -> Path:
        """Kept under a digest of their source, so that adding a predictor reruns no other."""
        return self.folders.work / f"{short_digest(source)}.pickle"

    def steps(self) -> dict[str, Step]:
        options, folders = self.options, self.folders
        tables, sources = EvaluateTables.within(folders.results), [predictor.source for predictor in options.predictors]
        known = {"known_structures": folders.work / "references.pickle"}
        read = Step(
            "jobs.evaluate.steps:read_references",
            sources=[rna_files(*options.references)],
            outputs=known,
            params={"references": options.references},
        )
        steps = {"read": read} | {
            f"predict_{short_digest(source)}": Step(
                "jobs.evaluate.steps:predict",
                sources=[predictor_files(source)],
                inputs=known,
                outputs={"predictions": self._predictions(source)},
                params={"source": source, "style": options.style},
            )
            for source in sources
        }
        steps["score"] = Step(
            "jobs.evaluate.steps:score_predictions",
            sources=[rna_files(*options.training)],
            inputs={**known, "predictions": [*map(self._predictions, sources)]},
            outputs={"record": folders.record, **tables.named()},
            params={"options": options},
        )
        steps["report"] = Step(
            "jobs.evaluate.report:write_report",
            inputs={"record": folders.record, **tables.named()},
            outputs={"report": folders.report},
        )
        return steps

    def scores(self) -> list[str]:
        """Each predictor's mean F1, with its interval."""
        return [
            "{}: F1 {:.3f} ({:.3f} to {:.3f})".format(
                row["predictor"], *(float(row[column] or "nan") for column in ("value", "low", "high"))
            )
            for row in read_result_rows(EvaluateTables.within(self.folders.results).summary)
            if (row["average"], row["metric"]) == ("mean", "f1")
        ]

    def finding(self) -> str:
        return "; ".join(self.scores())


JOB = EvaluateJob
