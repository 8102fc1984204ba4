"""`stemloop model3d`: the steps of the job in one process."""

from pathlib import Path

from stemloop.config import Config, input_paths
from stemloop.jobs.model3d_names import file_names, read_targets
from stemloop.paths import RUN_RECORD
from stemloop.staging import staged_results


def model_files(options: Config, out: Path, threads: int) -> int:
    records = read_targets(options["inputs"])  # a refusal comes before the slow imports
    from stemloop.jobs.model3d import build_models
    from stemloop.jobs.model3d_scores import match_natives, score_models
    from stemloop.report.model3d import write_report

    stems = file_names(records)
    match_natives({stem: record.sequence for stem, record in zip(stems, records, strict=True)}, options["natives"])
    names = ["models.tsv", "report.html", *(f"{stem}.{suffix}" for stem in stems for suffix in ("pdb", "cif"))]
    sources = input_paths("model3d", options)
    with staged_results("model3d", out, names, sources) as scratch:
        build_models(scratch, built := scratch / "built.tsv", options, threads)
        score_models(scratch, built, scratch / "models.tsv", scratch / RUN_RECORD, options)
        write_report(scratch / "report.html", scratch / RUN_RECORD, scratch / "models.tsv", scratch)
    return len(records)
