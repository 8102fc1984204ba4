"""Fetching a data set with pooch, and checking that it is data and came whole."""

import ftplib
import zipfile
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

import pooch
import requests
from xopen import xopen

from stemloop.formats.suffixes import SUFFIXES
from stemloop.formats.text import DAMAGED_DATA, uncompressed_name
from stemloop.runtime.errors import InputError, located

_ATTEMPTS = 5
_TIMEOUT_SECONDS = 120
_CHUNK_BYTES = 1 << 20
_WORTH_RETRYING = {408, 429}  # of the statuses below 500: timeout, and too many requests


class _Refused(Exception):
    """Another try would not help. pooch tries again only after a ValueError or an error of requests."""


def _on_response(response: requests.Response, **_: Any) -> None:
    if 400 <= response.status_code < 500 and response.status_code not in _WORTH_RETRYING:
        raise _Refused(f"HTTP Error {response.status_code}: {response.reason}")
    # Some servers call a .gz file gzip-encoded. Unpacked on the way, it would not match its published digest.
    response.raw.headers.pop("Content-Encoding", None)


def _transfer(url: str, file: Path) -> None:
    parts = urlsplit(url)
    downloader: Any
    if parts.scheme == "ftp":
        login = {"username": unquote(parts.username or "anonymous"), "password": unquote(parts.password or "")}
        downloader = partial(pooch.FTPDownloader, port=parts.port or ftplib.FTP_PORT, **login)
        url = f"ftp://{parts.hostname}{unquote(parts.path)}"
    else:
        downloader = partial(
            pooch.HTTPDownloader, headers={"Accept-Encoding": "identity"}, hooks={"response": _on_response}
        )
    downloader(timeout=_TIMEOUT_SECONDS, chunk_size=_CHUNK_BYTES)(url, str(file), None)


def _check_content(file: Path, is_zip: bool) -> None:
    if is_zip:
        with zipfile.ZipFile(file) as archive:
            if member := archive.testzip():
                raise zipfile.BadZipFile(f"{member} is damaged")
        return
    with xopen(file, "rb", threads=0) as content:
        if content.read(200).lstrip().lower().startswith((b"<!doctype", b"<html")):
            raise _Refused("the server sent a web page, not data")
        while content.read(_CHUNK_BYTES):  # a compressed file's checksum is at its end
            pass


def _attempt(url: str, temporary: str, _: object, is_zip: bool) -> None:
    file = Path(temporary)
    file.unlink()  # pooch made it private, and results follow the umask
    try:
        _transfer(url, file)
        _check_content(file, is_zip)
    except (OSError, ftplib.Error, zipfile.BadZipFile, *DAMAGED_DATA) as error:
        raise ValueError(error) from error


def download(url: str, folder: Path, sha256: str | None) -> None:
    """Leave the file in `folder`, or an archive's contents, under a name that `curate` reads.

    `sha256` is the hexadecimal digest of the file as the server holds it.
    """
    name = Path(PurePosixPath(urlsplit(url).path).name.lstrip(".") or "download")
    is_zip = name.suffix == ".zip"
    is_known = is_zip or uncompressed_name(name).suffix.lower() in SUFFIXES
    file = str(name) if is_known else f"{uncompressed_name(name)}.txt"
    store = pooch.Pooch(folder, "", registry={file: sha256}, urls={file: url}, retry_if_failed=_ATTEMPTS - 1)
    unpack = pooch.Unzip(extract_dir=".") if is_zip else None
    with located(url):
        try:
            store.fetch(file, unpack, partial(_attempt, is_zip=is_zip))
        except _Refused as error:
            raise InputError(f"the download failed: {error}") from None
        except ValueError as error:
            raise InputError(f"the download failed {_ATTEMPTS} times: {error}") from None
    if is_zip:
        (folder / file).unlink()
