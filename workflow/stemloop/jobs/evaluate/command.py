"""`stemloop evaluate`."""

import argparse
from typing import Any

from stemloop.runtime.arguments import add_config_keys, add_job, section_options


def _run(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.evaluate.job import EvaluateJob
    from stemloop.jobs.evaluate.options import EvaluateOptions
    from stemloop.runtime.commands import run_job

    options = section_options(arguments, "evaluate", EvaluateOptions)
    job = run_job("evaluate", EvaluateJob, options, arguments.out, arguments.threads)
    print(*job.scores(), f"Report: {job.folders.report}", sep="\n")


def add_commands(commands: Any) -> None:
    parser = add_job(
        commands,
        "evaluate",
        "score predictors against known structures",
        "known.dbn --predictors loop vienna_mfe other_tool/ --out scores",
        "references",
    )
    add_config_keys(parser, "evaluate", {"predictors": "P", "training": "PATH", "style": "S", "slip": "", "seed": "N"})
    parser.set_defaults(run=_run)
