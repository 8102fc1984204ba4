"""`stemloop consensus`."""

import argparse
from typing import Any

from stemloop.runtime.arguments import add_config_keys, add_job, section_options


def _run(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.consensus.job import ConsensusJob
    from stemloop.jobs.consensus.options import ConsensusOptions
    from stemloop.runtime.commands import run_job

    options = section_options(arguments, "consensus", ConsensusOptions)
    job = run_job("consensus", ConsensusJob, options, arguments.out, arguments.threads)
    print(f"{job.finding()}: {arguments.out / ('report.html' if options.report else 'structures.tsv')}")


def add_commands(commands: Any) -> None:
    parser = add_job(commands, "consensus", "fold and align related RNAs together", "homologues.fa --out together")
    sets = {"keep_alignment": "", "search": "PATH", "evalue": "E", "style": "S"}
    evidence = {"reactivities": "PATH", "probe": "P", "rescale_reactivities": "", "constraints": "PATH"}
    add_config_keys(parser, "consensus", sets | evidence | {"families": "PATH", "model": "FILE", "report": ""})
    parser.set_defaults(run=_run)
