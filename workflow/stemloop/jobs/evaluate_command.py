"""`stemloop evaluate`: the steps of the job in one process."""

from pathlib import Path

from stemloop.config import Config, input_paths
from stemloop.formats.frames import read_frame
from stemloop.jobs.evaluate import predict, score_predictions
from stemloop.paths import RUN_RECORD
from stemloop.report.evaluate import write_report
from stemloop.results import EVALUATE_TABLES
from stemloop.staging import staged_results


def evaluate_files(options: Config, out: Path, threads: int) -> str:
    """Run the whole job, and return each predictor's mean F1 as text."""
    sources = [predictor["source"] for predictor in options["predictors"]]
    inputs = input_paths("evaluate", options)
    with staged_results(
        "evaluate", out, {"report.html", *(f"{name}.tsv" for name in EVALUATE_TABLES)}, inputs
    ) as scratch:
        predictions = [scratch / f"{number}.pickle" for number in range(len(sources))]
        for path, source in zip(predictions, sources, strict=True):
            predict(path, source, options["references"], options["style"], threads)
        score_predictions(predictions, scratch / RUN_RECORD, options, threads)
        write_report(scratch / "report.html", scratch / RUN_RECORD)
    rows = read_frame(out / "summary.tsv").query("average == 'mean' and metric == 'f1'").itertuples()
    lines = [f"{row.predictor}: F1 {row.value:.3f} ({row.low:.3f} to {row.high:.3f})" for row in rows]
    return "\n".join([*lines, f"Report: {out / 'report.html'}"])
