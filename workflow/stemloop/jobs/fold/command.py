"""`stemloop fold`."""

import argparse
from dataclasses import replace
from typing import Any

from stemloop.runtime.arguments import ONE_SHARD, add_config_keys, add_job, section_options


def _run(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.fold.job import FoldJob
    from stemloop.jobs.fold.options import FoldOptions
    from stemloop.runtime.commands import run_job

    options = section_options(arguments, "fold", FoldOptions)
    options = replace(options, shard_bases=ONE_SHARD)
    job = run_job("fold", FoldJob, options, arguments.out, arguments.threads)
    print(f"{job.finding()}: {arguments.out / ('report.html' if options.report else 'structures.tsv')}")


def add_commands(commands: Any) -> None:
    parser = add_job(
        commands,
        "fold",
        "predict secondary structures and ensembles",
        "rnas.fasta --out folded --reactivities shape/ --export ct",
    )
    keys = {
        "method": "M",
        "style": "S",
        "families": "PATH",
        "samples": "N",
        "reactivities": "PATH",
        "probe": "P",
        "rescale_reactivities": "",
    }
    keys |= {"constraints": "PATH", "export": "FORMAT", "decoder": "D", "phi": "X", "gamma": "X", "model": "FILE"}
    add_config_keys(
        parser, "fold", keys | {"window": "N", "min_probability": "P", "report": "", "device": "D", "seed": "N"}
    )
    parser.set_defaults(run=_run)
