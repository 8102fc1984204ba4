"""What the steps that run outside programs share. They use the standard library alone, as conda gives them no more.

A lane is a folder that holds R1.*, and R2.* if it is paired. `extra` is the user's own options for a program.
"""

import gzip
import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from stemloop.runtime.programs import program_version


def lane_files(lane: Path) -> list[Path]:
    return sorted(lane.glob("R[12].*"))


def read_files(lanes: Sequence[Path]) -> list[list[Path]]:
    """The one or two files of each lane that has reads."""

    def has_reads(file: Path) -> bool:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rb") as handle:
            return bool(handle.read(1))

    groups = (lane_files(folder) for lane in lanes for folder in (lane, lane / "single"))
    return [files for files in groups if files and has_reads(files[0])]


def qc_folder(qc: Path, *version_command: str) -> None:
    """Each step notes its program's version itself, since under conda no later step can ask."""
    qc.mkdir(parents=True)
    name = version_command[0]
    number = version(name) if len(version_command) == 1 else program_version(version_command)
    (qc / "versions.json").write_text(json.dumps({name: number}))


def unless_given(options: Sequence[object], extra: Sequence[str]) -> list[object]:
    """Our options, then the user's. STAR and salmon refuse an option that stands twice, so the user's replaces ours."""
    given, kept, is_kept = {word.partition("=")[0] for word in extra}, [], True
    for word in options:
        is_kept = word not in given if str(word).startswith("--") else is_kept
        kept += [word] * is_kept
    return [*kept, *extra]
