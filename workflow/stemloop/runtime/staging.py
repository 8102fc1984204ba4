"""Writing a command's results. They are made in a scratch folder, and move into place only once all are whole.

A file is replaced only if its checksum shows that stemloop wrote it, and if it is no input of this run.
"""

import errno
import fcntl
import hashlib
import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from stemloop.paths import RUN_RECORD
from stemloop.runtime.errors import InputError
from stemloop.runtime.provenance import read_run_record

UNFINISHED = "stemloop-unfinished"  # not hidden, so that users see what a killed run left
WORK = "work"  # the part of a scratch folder that holds no results
_LOCK = "stemloop.lock"


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_unchanged(path: Path, checksum: str) -> bool:
    return path.is_file() and not path.is_symlink() and _checksum(path) == checksum


def _remove(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


@contextmanager
def _errors_naming(target: Path, scratch: Path) -> Iterator[None]:
    """Users know the path that they asked for, and not the scratch folder."""
    try:
        yield
    except OSError as error:
        path = Path(os.fsdecode(error.filename)) if isinstance(error.filename, str | bytes | os.PathLike) else scratch
        if not (path.is_relative_to(scratch) or scratch.is_relative_to(path)):
            raise
        raise InputError(f"{target}: it cannot be written: {error.strerror or error}") from None


def _take_lock(descriptor: int) -> bool:
    """Whether no other run holds the lock. Unlike flock's, this lock is not passed on to forked workers."""
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return error.errno not in (errno.EACCES, errno.EAGAIN)  # some clusters' file systems have no locks
    return os.fstat(descriptor).st_nlink > 0


@contextmanager
def _scratch_folder(scratch: Path, target: Path) -> Iterator[None]:
    """Hold `scratch` for this run alone, cleared of what a killed run left. Afterwards no empty new folder remains."""
    new_folders = [folder for folder in (scratch, *scratch.parents) if folder == scratch or not folder.exists()]

    def clear() -> None:
        for path in scratch.iterdir():
            if path.name != _LOCK:
                _remove(path)

    with _errors_naming(target, scratch):
        scratch.mkdir(parents=True, exist_ok=True)
        if (names := {path.name for path in scratch.iterdir()}) and _LOCK not in names:
            raise InputError(f"{scratch} was not made by stemloop, which needs that name; move it")
        with (scratch / _LOCK).open("a") as lock:
            if not _take_lock(lock.fileno()):
                raise InputError(f"{target}: another run of stemloop is writing there; wait, or choose another place")
            try:
                clear()
                (scratch / RUN_RECORD).touch()  # marks the folder as results, which are never read as input
                yield
            finally:
                clear()
                (scratch / _LOCK).unlink()
                lock.close()  # NFS keeps an open file in its folder
                with suppress(OSError):
                    for folder in new_folders:
                        folder.rmdir()


def _earlier_results(folder: Path, command: str) -> set[Path]:
    """The files that an earlier run of the command wrote into the folder, and that nobody has changed since."""
    record_path = folder / RUN_RECORD
    if not os.path.lexists(record_path):
        return set()
    record = read_run_record(record_path)
    if command not in record["config"] or "files" not in record:
        raise InputError(f"{folder} holds the results of another command; choose another folder")
    present = {str(path.relative_to(folder)): path for path in (*folder.iterdir(), *folder.glob("*/*"))}
    if "sha256" in record:
        return {
            present[name] for name, own in record["sha256"].items() if _is_unchanged(present.get(name, folder), own)
        }
    # The first release kept no checksums, and wrote its record last.
    named = [present[name] for name in record["files"] if name in present]
    named += folder.glob("bpseq/" + "[0-9]" * 6 + ".bpseq") if "bpseq" in record["files"] else []
    written = record_path.stat().st_mtime_ns
    return {path for path in named if path.is_file() and not path.is_symlink() and path.stat().st_mtime_ns <= written}


def _refuse_inputs(doomed: Collection[Path], folder: Path, inputs: Iterable[Path]) -> None:
    """A folder of inputs that lies above `folder` is safe, because folders of results are not searched."""
    real = {path.resolve() for path in doomed}
    holders = {path.parent for path in real} | ({folder.resolve()} if real else set())
    for source in inputs:
        links = [path for path in source.rglob("*") if path.is_symlink()] if real and source.is_dir() else []
        for path in (source, *links):
            if path.resolve() in real or path.resolve() in holders:
                raise InputError(f"{path} is an input, and would be replaced; copy it, or choose another folder")


def _refuse_foreign(paths: Iterable[Path], earlier: Collection[Path]) -> None:
    for path in paths:
        if os.path.lexists(path) and path not in earlier:
            raise InputError(
                f"{path} is not the result of an earlier run of this command, or was changed since; "
                "move it, or choose another folder"
            )


@contextmanager
def staged_results(command: str, folder: Path, names: Collection[str], inputs: Collection[Path]) -> Iterator[Path]:
    """A scratch folder in which to write `names` and a run record. On success they replace an earlier run's."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file, not a folder")
    scratch, names = folder / UNFINISHED, {*names} - {RUN_RECORD}
    with _scratch_folder(scratch, folder):
        earlier = _earlier_results(folder, command)
        _refuse_inputs(earlier, folder, inputs)
        _refuse_foreign((folder / name for name in names if not (folder / name).is_dir()), earlier)
        yield scratch

        made = [path for name in names for path in (scratch / name, *(scratch / name).rglob("*")) if path.is_file()]
        checksums = {str(path.relative_to(scratch)): _checksum(path) for path in sorted(made)}
        record = read_run_record(scratch / RUN_RECORD) | {"files": sorted(names), "sha256": checksums}
        (scratch / RUN_RECORD).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
        earlier = _earlier_results(folder, command)  # the user may have saved a file meanwhile
        _refuse_foreign((folder / name for name in checksums), earlier)
        for path in earlier:
            path.unlink()
        for subfolder in {path.parent for path in earlier} - {folder}:
            with suppress(OSError):  # it holds a file of the user's
                subfolder.rmdir()
        for name in (RUN_RECORD, *checksums):
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.move(scratch / name, folder / name)


@contextmanager
def staged_file(path: Path, inputs: Iterable[Path]) -> Iterator[Path]:
    """A scratch file that becomes `path` on success. A hidden file beside it keeps its checksum."""
    real = path.resolve()
    if any(real == source.resolve() for source in inputs):
        raise InputError(f"{path} is an input, and would be replaced")
    if path.is_dir():
        raise InputError(f"{path}: this is a folder, not a file")
    if path.parent in (Path("/dev"), Path("/dev/fd")) or (path.exists() and not path.is_file()):
        with _errors_naming(path, path):  # a pipe, or /dev/stdout wherever that leads
            yield path
        return
    scratch, receipt = real.with_name(f"{real.name}.{UNFINISHED}"), real.with_name(f".{real.name}.stemloop")

    def refuse_foreign() -> None:
        is_own = receipt.is_file() and _is_unchanged(real, receipt.read_text(errors="replace").partition(" ")[0])
        if real.exists() and real.stat().st_size and not is_own:
            raise InputError(
                f"{path} was not written by stemloop, or was changed since; move it, or choose another name"
            )

    with _scratch_folder(scratch, path):
        refuse_foreign()
        result = scratch / f"result{''.join(path.suffixes)}"
        yield result
        refuse_foreign()
        (scratch / receipt.name).write_text(f"{_checksum(result)}  {real.name}\n", errors="surrogateescape")
        result.replace(real)
        (scratch / receipt.name).replace(receipt)
