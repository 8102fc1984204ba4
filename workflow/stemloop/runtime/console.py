"""`stemloop run`: Snakemake with its account kept in a log, and only progress, warnings and causes on the console."""

import argparse
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from stemloop.paths import SNAKEFILE
from stemloop.runtime.arguments import available_cores
from stemloop.runtime.config import load_config_file
from stemloop.runtime.errors import ERROR_PREFIX, PREFIX

_SCHEDULING = ("-c", "--cores", "-j", "--jobs", "--profile", "--workflow-profile", "-e", "--executor")
_PROGRESS = re.compile(r"(\d+) of (\d+) steps")
_TOTAL = re.compile(r"total +(\d+)$")
# What Snakemake says at every start: its banner, with a list of facts below it, and what it is about to do.
_ROUTINE = re.compile(
    r"SNAKEMAKE$|=+$|  [A-Z][\w ()]+: |Using workflow specific|Assuming unre|host:|Building DAG|Updating check"
)
_LINES_OF_CAUSE = 15
_POLL_SECONDS = 0.1


def _snakemake_command(arguments: Sequence[str]) -> list[str]:
    is_scheduled = "SNAKEMAKE_PROFILE" in os.environ or any(word.startswith(_SCHEDULING) for word in arguments)
    cores = [] if is_scheduled else ["--cores", str(available_cores())]
    return [sys.executable, "-m", "snakemake", "--snakefile", str(SNAKEFILE), *cores, *arguments]


def _check_config_files(arguments: Sequence[str]) -> None:
    """Snakemake reads them first, and would answer bad YAML with a traceback."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", type=Path, nargs="*", default=[])
    for path in parser.parse_known_args(arguments)[0].configfile:
        load_config_file(path)


def _lines_as_written(log: TextIO, process: subprocess.Popen[bytes]) -> Iterator[str]:
    unfinished, has_ended = "", False
    while not has_ended:
        has_ended = process.poll() is not None
        *lines, unfinished = (unfinished + log.read()).split("\n")
        yield from lines
        time.sleep(0 if has_ended else _POLL_SECONDS)
    yield from [unfinished] * bool(unfinished)


def _follow(lines: Iterator[str]) -> tuple[list[str], bool]:
    """Show progress and warnings. Return the other lines, and whether any job was started."""
    from tqdm import tqdm

    others, shown = [], set()
    with tqdm(unit=" steps", disable=None, leave=False, bar_format="{l_bar}{bar}| {n}/{total} steps, {elapsed}") as bar:
        has_jobs = False
        for line in lines:
            if done := _PROGRESS.match(line):
                bar.n, bar.total = map(int, done.groups())
                bar.refresh()
            elif planned := _TOTAL.match(line):
                has_jobs, bar.total = True, int(planned[1])
                bar.refresh()
            elif line.startswith(PREFIX) and not line.startswith(ERROR_PREFIX):
                if line not in shown:
                    tqdm.write(line, sys.stderr)
                shown.add(line)
            elif line.strip():
                others.append(line)
    return others, has_jobs


def run_workflow(arguments: Sequence[str]) -> int:
    """Run Snakemake with those arguments, and return its status. Its standard output, such as a plan, is shown."""
    _check_config_files(arguments)
    command = _snakemake_command([word for word in arguments if word != "--verbose"])
    if "--verbose" in arguments:
        os.execv(sys.executable, command)
    path = Path(".snakemake", "log", f"{time.strftime('%Y-%m-%dT%H%M%S')}.{os.getpid()}.stemloop.log")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as sink, path.open(errors="replace") as log:
        process = subprocess.Popen(command, stderr=sink)
        # Snakemake winds its jobs down itself. The terminal sends it Ctrl-C directly.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda number, _: process.send_signal(number))
        lines, has_jobs = _follow(_lines_as_written(log, process))
    causes = [*dict.fromkeys(line for line in lines if line.startswith(ERROR_PREFIX))]
    if process.returncode and causes:
        shown = causes
    elif not has_jobs:
        shown = [line for line in lines if not _ROUTINE.match(line)]
    else:
        shown = lines[-_LINES_OF_CAUSE:] if process.returncode else []
    print(*shown, *[f"Full log: {path}"] * has_jobs, sep="\n", file=sys.stderr)
    return process.returncode if process.returncode >= 0 else 128 - process.returncode
