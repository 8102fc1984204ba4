"""Running outside programs. No shell is involved, so no text of the user's can become a command."""

import logging
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from stemloop.runtime.errors import InputError

log = logging.getLogger(__name__)

Command = Sequence[object]

_PACKAGES = {
    "infer_experiment.py": "RSeQC",
    "STAR": "rna-star",
    "hisat2-build": "hisat2",
    "cd-hit-est": "cd-hit",
    "blastn": "ncbi-blast+",
    "makeblastdb": "ncbi-blast+",
}


def how_to_get(program: str) -> str:
    return f"install the package {_PACKAGES.get(program, program)}, or add --sdm conda"


def find_own_programs() -> None:
    """Programs that pip installed lie beside the interpreter, even if its environment was never activated."""
    os.environ["PATH"] += os.pathsep + str(Path(sys.executable).parent)


def require(program: str) -> str:
    if shutil.which(program) is None:
        raise InputError(f"{program} is not on PATH; {how_to_get(program)}")
    return program


def run(*pipeline: Command, output: Path | None = None) -> str:
    """Run commands, each reading the one before. Return what they printed, besides the last one's `output`."""
    commands = [[require(str(command[0])), *map(str, command[1:])] for command in pipeline]
    log.info(" | ".join(map(shlex.join, commands)))
    with ExitStack() as stack:
        messages = [stack.enter_context(tempfile.TemporaryFile("w+", errors="replace")) for _ in commands]
        last_output = stack.enter_context(output.open("wb")) if output else messages[-1]
        processes: list[subprocess.Popen[bytes]] = []
        for command, errors in zip(commands, messages, strict=True):
            source = processes[-1].stdout if processes else None
            sink = last_output if command is commands[-1] else subprocess.PIPE
            processes.append(subprocess.Popen(command, stdin=source or subprocess.DEVNULL, stdout=sink, stderr=errors))
            if source:
                source.close()
        statuses, texts = [process.wait() for process in processes], []
        for file in messages:
            file.seek(0)
            texts.append(file.read())
    log.info("".join(texts))
    # A program whose reader has failed dies of a broken pipe, and is not the cause.
    failures = [failure for failure in zip(statuses, commands, texts, strict=True) if failure[0]]
    for status, command, text in sorted(failures, key=lambda failure: failure[0] in (-signal.SIGPIPE, 141)):
        said = " / ".join([line.strip() for line in text.splitlines() if line.strip()][-3:])
        raise InputError(f"{command[0]} failed with status {status}: {said[-400:]}")
    return "".join(texts)


def program_version(command: Sequence[str]) -> str:
    """The version that a program prints. Some do so only with their usage, and an error status."""
    said = subprocess.run(
        [require(command[0]), *command[1:]], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    )
    found = re.search(r"\d+\.\d+[\w.]*", said.stdout)
    return found[0] if found else "unknown"
