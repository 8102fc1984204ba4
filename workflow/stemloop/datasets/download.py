"""Fetching a data set, and checking that it came whole."""

import hashlib
import http.client
import logging
import shutil
import time
import zipfile
from pathlib import Path, PurePosixPath
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import urlopen

from xopen import xopen

from stemloop.formats.suffixes import SUFFIXES
from stemloop.formats.text import DAMAGED_DATA, uncompressed_name
from stemloop.runtime.errors import InputError, located

log = logging.getLogger(__name__)

_ATTEMPTS, _FIRST_WAIT, _TIMEOUT = 5, 1, 120
_WORTH_RETRYING = {408, 429}


def _fetch(url: str, file: Path, sha256: str | None) -> None:
    with urlopen(url, timeout=_TIMEOUT) as response, file.open("wb") as copy:
        shutil.copyfileobj(response, copy)
        announced = response.headers.get("Content-Length")
        if announced and int(announced) != copy.tell():
            raise OSError(f"{copy.tell():,} of {int(announced):,} bytes arrived")
    with file.open("rb") as handle:
        if sha256 and (digest := hashlib.file_digest(handle, "sha256").hexdigest()) != sha256.lower():
            raise OSError(f"its SHA-256 is {digest}, not {sha256}")
    if file.suffix == ".zip":
        with zipfile.ZipFile(file) as archive:
            archive.extractall(file.parent)  # which checks each member's CRC, and keeps them all inside the folder
        file.unlink()
        return
    with xopen(file, "rb", threads=0) as content:
        if content.read(200).lstrip().lower().startswith((b"<!doctype", b"<html")):
            raise InputError("the server sent a web page, not data")
        while content.read(1 << 24):
            pass


def download(url: str, folder: Path, sha256: str | None) -> None:
    """Leave the file in `folder`, or an archive's contents, under a name that `curate` reads."""
    name = Path(PurePosixPath(urlsplit(url).path).name.lstrip(".") or "download")
    is_known = name.suffix == ".zip" or uncompressed_name(name).suffix.lower() in SUFFIXES
    file = folder / (name if is_known else f"{uncompressed_name(name)}.txt")
    folder.mkdir(parents=True, exist_ok=True)
    with located(url):
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                return _fetch(url, file, sha256)
            except (OSError, http.client.HTTPException, zipfile.BadZipFile, *DAMAGED_DATA) as error:
                is_final = isinstance(error, HTTPError) and error.code < 500 and error.code not in _WORTH_RETRYING
                if is_final or attempt == _ATTEMPTS:
                    raise InputError(f"the download failed at try {attempt}: {error}") from None
                log.warning("%s: %s; trying again", url, error)
                time.sleep(_FIRST_WAIT * 2 ** (attempt - 1))
