"""`stemloop scan`."""

import argparse
from dataclasses import replace
from typing import Any

from stemloop.runtime.arguments import ONE_SHARD, add_config_keys, add_job, section_options


def _run(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.scan.job import ScanJob
    from stemloop.jobs.scan.options import ScanOptions
    from stemloop.runtime.commands import run_job

    options = replace(section_options(arguments, "scan", ScanOptions), shard_bases=ONE_SHARD)
    job = run_job("scan", ScanJob, options, arguments.out, arguments.threads)
    print(f"{job.finding()}: {arguments.out / ('report.html' if options.report else 'hits.tsv')}")


def add_commands(commands: Any) -> None:
    summary = "find RNA families and structured stretches in genomes"
    parser = add_job(commands, "scan", summary, "genome.fa --out scanned --structured")
    search = {"strand": "S", "evalue": "E", "gathering": "", "families": "PATH", "model": "FILE"}
    stretches = {"structured": "", "fdr": "Q", "window": "N", "step": "N", "shuffles": "N"}
    add_config_keys(parser, "scan", search | stretches | {"report": "", "seed": "N"})
    parser.set_defaults(run=_run)
