"""`stemloop embed`."""

import argparse
from typing import Any

from stemloop.runtime.arguments import add_config_keys, add_job, section_options


def _run(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.embed.job import EmbedJob
    from stemloop.jobs.embed.options import EmbedOptions
    from stemloop.runtime.commands import run_job

    options = section_options(arguments, "embed", EmbedOptions)
    job = run_job("embed", EmbedJob, options, arguments.out, arguments.threads)
    print(f"{job.finding()}: {job.folders.report}")


def add_commands(commands: Any) -> None:
    parser = add_job(
        commands,
        "embed",
        "write a language model's features of RNAs",
        "rnas.fasta --out embedded --features bases matrix",
    )
    keys = {
        "encoder": "E",
        "features": "F",
        "neighbours": "N",
        "map": "",
        "long_rnas": "HOW",
        "valid": "PATH",
        "device": "D",
        "seed": "N",
    }
    add_config_keys(parser, "embed", keys)
    parser.set_defaults(run=_run)
