"""Writing a folder of results so that a failed run leaves nothing, and no file of the user's is replaced."""

import json
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from stemloop.errors import InputError
from stemloop.paths import RUN_RECORD
from stemloop.provenance import read_run_record


def _earlier_results(folder: Path, command: str) -> list[Path]:
    if not (folder / RUN_RECORD).exists():
        return []
    record = read_run_record(folder / RUN_RECORD)
    if command not in record["config"] or "files" not in record:
        raise InputError(f"{folder} holds the results of another command; choose another folder")
    return [path for path in folder.iterdir() if path.name in record["files"]]


@contextmanager
def staged_results(command: str, folder: Path, names: Collection[str], inputs: Iterable[Path]) -> Iterator[Path]:
    """A scratch folder in which to write `names` and a run record. On success they replace an earlier run's."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file, not a folder")
    earlier = _earlier_results(folder, command)
    for path in (folder / name for name in names):
        if path.exists() and path not in earlier:
            raise InputError(f"{path} is not the result of an earlier run of this command; choose another folder")
    for source in inputs:
        if any(source.resolve().is_relative_to(path.resolve()) for path in earlier):
            raise InputError(f"{source} is an input, and would be replaced; choose another folder")

    nearest_folder = next(path for path in (folder, *folder.absolute().parents) if path.is_dir())
    with tempfile.TemporaryDirectory(prefix=".stemloop-", dir=nearest_folder) as scratch_name:
        scratch = Path(scratch_name)
        yield scratch
        record = read_run_record(scratch / RUN_RECORD) | {"files": sorted(names)}
        folder.mkdir(parents=True, exist_ok=True)
        for path in earlier:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        (folder / RUN_RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
        for name in names:
            (scratch / name).rename(folder / name)


@contextmanager
def staged_file(path: Path, inputs: Iterable[Path]) -> Iterator[Path]:
    """A scratch file that becomes `path` on success."""
    if path.resolve() in {source.resolve() for source in inputs}:
        raise InputError(f"{path} is an input, and would be replaced")
    if path.is_dir():
        raise InputError(f"{path}: this is a folder, not a file")
    if path.exists() and not path.is_file():  # such as /dev/stdout
        yield path
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".stemloop-", dir=path.resolve().parent) as scratch:
        yield Path(scratch, path.name)
        Path(scratch, path.name).replace(path.resolve())
