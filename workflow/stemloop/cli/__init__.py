"""The `stemloop` command. Each subcommand imports what it needs, so that the others start quickly."""

import argparse
import logging
import os
import signal
import sys
from collections.abc import Sequence

from stemloop import __version__
from stemloop.cli import reads, rnas, setup
from stemloop.cli.options import available_cores
from stemloop.errors import InputError
from stemloop.parallel import set_up_process
from stemloop.paths import SNAKEFILE


def _run_workflow(snakemake_arguments: Sequence[str]) -> None:
    scheduling = ("-c", "--cores", "-j", "--jobs", "--profile", "--workflow-profile", "-e", "--executor")
    is_scheduled = "SNAKEMAKE_PROFILE" in os.environ or any(word.startswith(scheduling) for word in snakemake_arguments)
    cores = [] if is_scheduled else ["--cores", str(available_cores())]
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(SNAKEFILE), *cores, *snakemake_arguments]
    os.execv(sys.executable, command)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="stemloop",
        description="RNA structure, and what structure does to sequencing.",
        epilog="`stemloop COMMAND --help` describes a command.",
    )
    parser.add_argument("--version", action="version", version=f"stemloop {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for add in (*rnas.COMMANDS, *reads.COMMANDS, *setup.COMMANDS):
        add(commands)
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
    try:
        arguments.run(arguments)
    except (InputError, OSError) as error:
        print(f"stemloop: error: {error}", file=sys.stderr)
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
