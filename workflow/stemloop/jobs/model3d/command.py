"""`stemloop model3d`."""

import argparse
from typing import Any

from stemloop.runtime.arguments import add_config_keys, add_job, section_options


def _run(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.model3d.job import Model3dJob
    from stemloop.jobs.model3d.options import Model3dOptions
    from stemloop.runtime.commands import run_job

    options = section_options(arguments, "model3d", Model3dOptions)
    job = run_job("model3d", Model3dJob, options, arguments.out, arguments.threads)
    print(f"{job.finding()}: {job.folders.report}")


def add_commands(commands: Any) -> None:
    parser = add_job(commands, "model3d", "build all-atom 3D models", "rnas.fasta --out models --models 3")
    keys = dict.fromkeys(("alignments", "templates", "natives"), "PATH") | {"network": "FILE", "fold_model": "FILE"}
    keys |= {"library": "", "templates_before": "DATE", "exclude": "ID"}
    add_config_keys(parser, "model3d", keys | {"models": "N", "starts": "N", "device": "D", "seed": "N"})
    parser.set_defaults(run=_run)
