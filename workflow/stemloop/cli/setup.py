"""The commands that set a project up."""

import argparse
from pathlib import Path
from typing import Any


def _init(arguments: argparse.Namespace) -> None:
    from stemloop.project import start_project

    start_project(arguments.folder)
    print(f"Edit config/config.yaml in {arguments.folder}, and run there: stemloop run, or snakemake --profile slurm")


def _add_init(commands: Any) -> None:
    text = "Make a folder to work in, with the example, its config, the presets and a Slurm profile."
    parser = commands.add_parser("init", help="start a project folder", description=text)
    parser.add_argument("folder", type=Path, metavar="DIR", help="It may exist already. No file in it is replaced.")
    parser.set_defaults(run=_init)


def _doctor(arguments: argparse.Namespace) -> None:
    from stemloop.doctor import examine

    examine(arguments.configfile)


def _add_doctor(commands: Any) -> None:
    text = "Show which programs, models and GPUs were found, and how to get those that a config needs."
    parser = commands.add_parser("doctor", help="check what is installed", description=text)
    default = "(default: as for `stemloop run`)"
    parser.add_argument("--configfile", type=Path, metavar="YAML", help=f"The config to check. {default}")
    parser.set_defaults(run=_doctor)


COMMANDS = (_add_init, _add_doctor)
