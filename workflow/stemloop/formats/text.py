"""Finding and reading text files, plain or compressed."""

import logging
import lzma
import re
import zlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from isal import igzip_lib
from xopen import xopen

from stemloop.errors import InputError
from stemloop.paths import RUN_RECORD

log = logging.getLogger(__name__)

DAMAGED_DATA: tuple[Any, ...] = (EOFError, zlib.error, igzip_lib.IsalError, lzma.LZMAError)
_COMPRESSION = re.compile(r"\.(gz|bz2|xz)$", re.IGNORECASE)


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file without their endings. Bytes of another encoding stay visible as escapes."""
    try:
        with xopen(path, "rt", encoding="utf-8-sig", errors="backslashreplace", threads=0) as handle:
            for line in handle:
                if "\0" in line:
                    raise InputError("this is not UTF-8 text; save it as plain text, TSV or CSV in UTF-8")
                yield line.rstrip("\n")
    except DAMAGED_DATA:
        raise InputError("the compressed file is truncated or damaged") from None
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None


def uncompressed_name(path: Path) -> Path:
    return Path(_COMPRESSION.sub("", path.name))


def files_in(inputs: Iterable[Path], suffixes: Collection[str], *, quiet: bool = False) -> list[Path]:
    """The files named, and those in the folders named that have one of the suffixes, in order of name."""
    files = []
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if not path.is_dir():
            files.append(path)
            continue
        found = list(_walk(path))
        known = [file for file in found if uncompressed_name(file).suffix.lower() in suffixes]
        if not known:
            raise InputError(f"{path}: the folder has no file that ends in {' '.join(sorted(suffixes))}")
        if not quiet and (others := sorted({*found} - {*known})):
            names = ", ".join(file.name for file in others[:5]) + (", ..." if len(others) > 5 else "")
            log.warning("%s: passed over %d file(s) of another kind: %s", path, len(others), names)
        files += known
    return files


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name == "__MACOSX":
            continue
        if not path.is_dir():
            yield path
        elif not (path / RUN_RECORD).exists():  # our own results, written beside the input
            yield from _walk(path)
