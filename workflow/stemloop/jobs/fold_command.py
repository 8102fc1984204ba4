"""`stemloop fold`: the steps of the job in one process. Kept apart so that an edit to the report reruns no folding."""

from pathlib import Path

from stemloop.config import Config, input_paths
from stemloop.jobs.fold import fold_to_tables, read_inputs, record_run
from stemloop.jobs.fold_tables import COLUMNS, export_structures
from stemloop.paths import RUN_RECORD
from stemloop.results import FOLD_EXPORTS
from stemloop.staging import staged_results


def fold_files(options: Config, out: Path, threads: int) -> int:
    """Run the whole job, and return the number of RNAs."""
    records = read_inputs(options)
    names = [
        *COLUMNS,
        *(FOLD_EXPORTS[kind] for kind in options["export"]),
        *(["report.html"] if options["report"] else []),
    ]
    with staged_results("fold", out, set(names), input_paths("fold", options)) as scratch:
        fold_to_tables(records, scratch, options, threads)
        record_run(scratch / RUN_RECORD, options)
        for kind in options["export"]:
            export_structures(scratch / "structures.tsv", scratch / FOLD_EXPORTS[kind], kind)
        if options["report"]:
            from stemloop.report.fold import write_report

            tables = {name: scratch / f"{name}.tsv" for name in ("structures", "bases", "conformations")}
            write_report(report=scratch / "report.html", record=scratch / RUN_RECORD, **tables)
    return len(records)
