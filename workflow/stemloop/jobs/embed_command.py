"""`stemloop embed`: the steps of the job in one process."""

from pathlib import Path

from stemloop.config import Config, input_paths
from stemloop.jobs.embed import write_features
from stemloop.jobs.embed_structures import write_structures
from stemloop.paths import RUN_RECORD
from stemloop.report.embed import write_report
from stemloop.results import ZERO_SHOT_TABLES, embed_files
from stemloop.staging import staged_results


def embed_inputs(options: Config, out: Path, threads: int) -> int:
    tables = ZERO_SHOT_TABLES if options["valid"] else {}
    names = [*embed_files(options["features"]), *tables.values(), "report.html"]
    with staged_results("embed", out, names, input_paths("embed", options)) as scratch:
        count = write_features(scratch / RUN_RECORD, options, threads)
        zero_shot = {key: scratch / name for key, name in tables.items()}
        if zero_shot:
            write_structures(options=options, threads=threads, **zero_shot)
        write_report(scratch / "report.html", scratch / RUN_RECORD, **zero_shot)
    return count
