"""The `stemloop` command. Each subcommand imports what it needs, so that the others start quickly."""

import argparse
import gc
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from stemloop import __version__
from stemloop.config import Config, resolve_options, schema
from stemloop.errors import InputError
from stemloop.paths import ROOT


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _add_config_keys(parser: argparse.ArgumentParser, section: str, metavars: dict[str, str]) -> None:
    """Offer keys of a section as options, with the schema's descriptions and defaults."""
    rules = schema(section)["properties"] | {"seed": schema("config")["properties"]["seed"]}
    for key, metavar in metavars.items():
        rule = rules[key]
        default = "" if rule["default"] in (None, []) else f" (default: {rule['default']})"
        settings: dict[str, Any] = {"metavar": metavar}
        if rule.get("type") == "boolean":
            settings = {"action": argparse.BooleanOptionalAction}
        elif rule.get("type") == "array":
            settings |= {"nargs": "+", "action": "extend"}
        text = (rule["description"] + default).replace("%", "%%")
        parser.add_argument(f"--{key.replace('_', '-')}", default=argparse.SUPPRESS, help=text, **settings)


def _options(arguments: argparse.Namespace, section: str) -> Config:
    keys = {*schema(section)["properties"], "seed"}
    return resolve_options(section, {key: value for key, value in vars(arguments).items() if key in keys})


def _fold(arguments: argparse.Namespace) -> None:
    options = _options(arguments, "fold")
    from stemloop.jobs.fold_command import fold_files

    count = fold_files(options, arguments.out, options["threads"])
    where = arguments.out / ("report.html" if options["report"] else "structures.tsv")
    print(f"Folded {count:,} RNA{'s' * (count != 1)}: {where}")


def _add_fold(commands: Any) -> None:
    parser = commands.add_parser(
        "fold",
        help="predict secondary structures and ensembles",
        description="Predict each RNA's secondary structure and ensemble, and write tables and an HTML report.",
        epilog="example: stemloop fold rnas.fasta --out folded --reactivities shape/ --export ct",
    )
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help=schema("fold")["properties"]["inputs"]["description"]
    )
    parser.add_argument("--out", "-o", type=Path, required=True, metavar="DIR", help="Folder for the results.")
    parser.add_argument("--threads", default=available_cores(), metavar="N", help="Cores to use. (default: all)")
    keys = {"method": "M", "samples": "N", "reactivities": "PATH", "probe": "P", "rescale_reactivities": ""}
    keys |= {"constraints": "PATH", "export": "FORMAT", "decoder": "D", "phi": "X", "gamma": "X", "model": "FILE"}
    _add_config_keys(parser, "fold", keys | {"window": "N", "min_probability": "P", "report": "", "seed": "N"})
    parser.set_defaults(run=_fold)


def _run_workflow(snakemake_arguments: Sequence[str]) -> None:
    scheduling = ("-c", "--cores", "-j", "--jobs", "--profile", "--workflow-profile", "-e", "--executor")
    is_scheduled = "SNAKEMAKE_PROFILE" in os.environ or any(word.startswith(scheduling) for word in snakemake_arguments)
    cores = [] if is_scheduled else ["--cores", str(available_cores())]
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile"), *cores, *snakemake_arguments]
    os.execv(sys.executable, command)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="stemloop",
        description="RNA structure, and what structure does to sequencing.",
        epilog="`stemloop COMMAND --help` describes a command.",
    )
    parser.add_argument("--version", action="version", version=f"stemloop {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    _add_fold(commands)
    commands.add_parser(
        "run",
        help="run the workflow that a config describes",
        usage="stemloop run [Snakemake's options] [SECTION ...]",
        description="Run the workflow in the current directory, writing to results/. The config is the --configfile, "
        "else config/config.yaml here, else the bundled example. All cores are used unless --cores says otherwise.",
        epilog="example: stemloop run --configfile my.yaml --cores 4. `snakemake --help` lists the options.",
    )
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else list(argv)
    if argv[:1] == ["run"] and not {"-h", "--help"} & {*argv}:
        _run_workflow(argv[1:])
    arguments = build_parser().parse_args(argv or ["--help"])
    logging.basicConfig(format="stemloop: %(message)s")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # --threads decides how many cores are used
    try:
        arguments.run(arguments)
    except (InputError, OSError) as error:
        print(f"stemloop: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def run() -> None:
    """`main` as a whole process. Collecting garbage during imports and at exit is much of a short run."""
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()
    sys.exit(status)
