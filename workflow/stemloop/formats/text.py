"""Finding and reading text files, plain or compressed."""

import logging
import lzma
import re
import unicodedata
import zlib
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from isal import igzip_lib
from xopen import xopen

from stemloop.formats.workbook import WORKBOOK_SUFFIXES, workbook_lines
from stemloop.paths import RUN_RECORD
from stemloop.runtime.errors import InputError
from stemloop.runtime.files import LOGS, WORK

log = logging.getLogger(__name__)

DAMAGED_DATA: tuple[Any, ...] = (EOFError, zlib.error, igzip_lib.IsalError, lzma.LZMAError)
_COMPRESSION = re.compile(r"\.(gz|bz2|xz)$", re.IGNORECASE)
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")  # as grep --color leaves them
STANDARD_INPUT = Path("/dev/stdin")
_BYTE_ORDER_MARK = "\ufeff"
_SAVE_AS_UTF8 = 'save the file as UTF-8 (in Excel, as "CSV UTF-8" or .xlsx)'
UNDECODED_BYTE = re.compile(r"\\x[89a-f][0-9a-f]")


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file without their endings, or the rows of a workbook as TSV.

    Bytes of another encoding stay as escapes. They do no harm in comments, where Rfam has them, or in columns that
    nobody reads, and `decoded` refuses them in text that is used.
    """
    try:
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            yield from workbook_lines(path)
            return
        with xopen(path, "rt", encoding="utf-8-sig", errors="backslashreplace", threads=0) as handle:
            for line in handle:
                if "\0" in line:
                    raise InputError(
                        f"this is not UTF-8 text: it holds zero bytes, as UTF-16 and binary files do; {_SAVE_AS_UTF8}"
                    )
                if _BYTE_ORDER_MARK in line:  # where files were joined, perhaps after a last line that had no ending
                    yield from line.rstrip("\n").strip(_BYTE_ORDER_MARK).split(_BYTE_ORDER_MARK)
                else:
                    yield line.rstrip("\n")
    except DAMAGED_DATA:
        raise InputError("the compressed file is truncated or damaged") from None
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None


def decoded(text: str) -> str:
    """The text, unless `read_lines` met bytes in it that are not UTF-8."""
    if "\\x" in text and (byte := UNDECODED_BYTE.search(text)):
        near = text[max(byte.start() - 20, 0) : byte.end() + 20]
        raise InputError(f"'{near}' is not UTF-8 text, and may be in a Windows encoding; {_SAVE_AS_UTF8}")
    return text


def tidy_name(text: str) -> str:
    """One spelling for names that look the same: single spaces, and accents joined to their letters."""
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text)
    return unicodedata.normalize("NFC", " ".join(text.split()))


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


def _holds_our_results(folder: Path) -> bool:
    """They may lie among the inputs, as when those are the working directory."""
    is_intermediate = folder.parts[-2:] in (WORK.parts, LOGS.parts) and (folder.parents[1] / ".snakemake").is_dir()
    return is_intermediate or (folder / RUN_RECORD).exists()


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.name == "__MACOSX":  # ~$ marks a workbook as open in Excel
            continue
        if not path.is_dir():
            yield path
        elif not _holds_our_results(path):
            yield from _walk(path)
