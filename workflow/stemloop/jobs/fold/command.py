"""`stemloop fold`."""

import argparse
from dataclasses import replace
from typing import Any

from stemloop.runtime.arguments import ONE_SHARD, add_config_keys, add_job, section_options


def _run(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.fold.options import FoldOptions

    options = replace(section_options(arguments, "fold", FoldOptions), shard_bases=ONE_SHARD)
    if arguments.out is None:
        from stemloop.jobs.fold.printing import print_structures

        return print_structures(options, arguments.threads)
    from stemloop.jobs.fold.job import FoldJob
    from stemloop.runtime.commands import run_job

    job = run_job("fold", FoldJob, options, arguments.out, arguments.threads)
    print(f"{job.finding()}: {arguments.out / ('report.html' if options.report else 'structures.tsv')}")


_KEYS = {
    "method": "M",
    "style": "S",
    "families": "PATH",
    "samples": "N",
    "reactivities": "PATH",
    "probe": "P",
    "rescale_reactivities": "",
    "constraints": "PATH",
    "temperature": "C",
    "salt": "M",
    "circular": "",
    "g_quadruplexes": "",
    "accessibility": "N",
    "accessibility_window": "N",
    "accessibility_span": "N",
    "variants": "V",
    "variant_tables": "FILE",
    "rank_variants": "",
    "other_reactivities": "PATH",
    "export": "FORMAT",
    "decoder": "D",
    "phi": "X",
    "gamma": "X",
    "model": "FILE",
    "window": "N",
    "min_probability": "P",
    "report": "",
    "device": "D",
    "seed": "N",
}


def add_commands(commands: Any) -> None:
    parser = add_job(
        commands,
        "fold",
        "predict secondary structures and ensembles",
        "rnas.fasta --out folded --reactivities shape/ --export svg",
        without_out="Without it, structures and energies are printed as RNAfold prints them.",
    )
    add_config_keys(parser, "fold", _KEYS)
    parser.set_defaults(run=_run)
