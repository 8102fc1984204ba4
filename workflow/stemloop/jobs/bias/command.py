"""The commands for sequencing reads."""

import argparse
import sys
from pathlib import Path
from typing import Any

from stemloop.runtime.arguments import (
    add_config_keys,
    add_output,
    positive,
    section_options,
)
from stemloop.runtime.config import resolve_options, schema


def _count(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.bias.count import count_files

    options = {key: value for key, value in vars(arguments).items() if key != "run"}
    print(count_files(**options), file=sys.stderr)


def _add_count(commands: Any) -> None:
    parser = commands.add_parser(
        "count",
        help="count every k-mer of some transcripts in reads",
        description="Count exact matches of each transcript's k-mers in FASTQ reads, in one streaming pass. "
        "The table has one row a position (from 1): transcript, position, kmer, count.",
    )
    parser.add_argument("--transcripts", type=Path, required=True, metavar="FA", help="FASTA, plain or gzipped.")
    files: dict[str, Any] = {"type": Path, "nargs": "+", "action": "extend", "metavar": "FQ"}
    parser.add_argument("--reads", required=True, help="FASTQ files. Every read counts on its own.", **files)
    mates = "The mates of --reads, in order. A pair counts a k-mer once, and --strand describes its first read."
    parser.add_argument("--mates", default=[], help=mates, **files)
    strand = "Whether reads run as the transcripts do, against them, or either way. (default: both)"
    parser.add_argument("--strand", choices=("forward", "reverse", "both"), default="both", help=strand)
    parser.add_argument(
        "--k", "-k", type=positive, default=schema("bias")["properties"]["k"]["default"], help="(default: %(default)s)"
    )
    add_output(parser, "TSV", "The table to write.")
    parser.set_defaults(run=_count)


def _bias_model(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.bias.options import BiasOptions
    from stemloop.jobs.bias.start_table import model_table

    seed = resolve_options("bias", BiasOptions, {"seed": vars(arguments).get("seed", 0)}).seed
    r2 = model_table(arguments.table, arguments.out, arguments.networks, seed, arguments.threads)
    print(f"Deviance R2 on held-out genes is {r2:.3f}: {arguments.out / 'predictions.tsv'}")


def _add_bias_model(commands: Any) -> None:
    parser = commands.add_parser(
        "bias-model",
        help="predict read starts from sequence and structure",
        description="Predict the read starts in a table, each gene from a fit that never saw it, and say how much each "
        "cause explains.",
    )
    table = "CSV or TSV with one row a base: index (the gene), tag (0 to score it, else context), seq and count."
    parser.add_argument("table", type=Path, metavar="TABLE", help=table)
    add_output(parser, "DIR", "Folder for predictions.tsv and explained.tsv.")
    networks = "Networks to average. Fewer are faster and a little less accurate. (default: %(default)s)"
    parser.add_argument("--networks", type=positive, default=3, metavar="N", help=networks)
    add_config_keys(parser, "bias", {"seed": "N"})
    parser.set_defaults(run=_bias_model)


def _simulate(arguments: argparse.Namespace) -> None:
    from stemloop.jobs.bias.simulate import SimulateOptions, simulate_files

    options = section_options(arguments, "simulate", SimulateOptions)
    print(f"Simulated {simulate_files(options, arguments.out):,} fragments: {arguments.out}")


def _add_simulate(commands: Any) -> None:
    rules = schema("simulate")
    parser = commands.add_parser("simulate", help="simulate reads with known bias", description=rules["description"])
    parser.add_argument("--out", "-o", type=Path, required=True, metavar="DIR", help="Folder for the reads.")
    add_config_keys(parser, "simulate", dict.fromkeys((*rules["properties"], "seed"), "X"))
    parser.set_defaults(run=_simulate)


def add_commands(commands: Any) -> None:
    _add_count(commands)
    _add_bias_model(commands)
    _add_simulate(commands)
