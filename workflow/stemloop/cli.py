"""The `stemloop` command. Each subcommand imports what it needs, so that the others start quickly."""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from stemloop import __version__
from stemloop.paths import PACKAGE
from stemloop.runtime.config import section_names
from stemloop.runtime.errors import ERROR_PREFIX, PREFIX, InputError
from stemloop.runtime.parallel import set_up_process


def _init(arguments: argparse.Namespace) -> None:
    from stemloop.runtime.project import start_project

    start_project(arguments.folder)
    print(f"Edit config/config.yaml in {arguments.folder}, and run there: stemloop run, or snakemake --profile slurm")


def _doctor(arguments: argparse.Namespace) -> None:
    from stemloop.runtime.doctor import examine

    examine(arguments.configfile)


def _add_general_commands(commands: Any) -> None:
    commands.add_parser(
        "run",
        help="run the workflow that a config describes",
        usage="stemloop run [--verbose] [Snakemake's options] [SECTION ...]",
        description="Run the workflow in the current directory, writing to results/. The config is the --configfile, "
        "else config/config.yaml here, else the bundled example. All cores are used unless --cores says otherwise. "
        "--verbose shows Snakemake's whole log in place of a progress bar.",
        epilog="example: stemloop run --configfile my.yaml --cores 4. `snakemake --help` lists the options.",
    )
    text = "Make a folder to work in, with the example, its config, the presets and a Slurm profile."
    parser = commands.add_parser("init", help="start a project folder", description=text)
    parser.add_argument("folder", type=Path, metavar="DIR", help="It may exist already. No file in it is replaced.")
    parser.set_defaults(run=_init)

    text = "Show which programs, models and GPUs were found, and how to get those that a config needs."
    parser = commands.add_parser("doctor", help="check what is installed", description=text)
    default = "(default: as for `stemloop run`)"
    parser.add_argument("--configfile", type=Path, metavar="YAML", help=f"The config to check. {default}")
    parser.set_defaults(run=_doctor)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="stemloop",
        description="RNA structure, and what structure does to sequencing.",
        epilog="`stemloop COMMAND --help` describes a command.",
    )
    parser.add_argument("--version", action="version", version=f"stemloop {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in section_names():
        if (PACKAGE / "jobs" / name / "command.py").exists():
            import_module(f"stemloop.jobs.{name}.command").add_commands(commands)
    _add_general_commands(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else list(argv)
    logging.basicConfig(format=f"{PREFIX}%(message)s")
    try:
        if argv[:1] == ["run"] and not {"-h", "--help"} & {*argv}:
            from stemloop.runtime.console import run_workflow

            return run_workflow(argv[1:])
        arguments = build_parser().parse_args(argv or ["--help"])
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (InputError, OSError) as error:
        print(f"{ERROR_PREFIX}{error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def run() -> None:
    """`main` as a whole process."""
    set_up_process()
    for request in (signal.SIGTERM, signal.SIGHUP):  # as from `kill` or a time limit: remove what is unfinished
        if signal.getsignal(request) != signal.SIG_IGN:  # as under nohup
            signal.signal(request, lambda number, _: sys.exit(128 + number))
    sys.exit(main())
