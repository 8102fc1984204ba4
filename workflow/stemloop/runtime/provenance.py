"""The record of a run that lies beside its results."""

import json
import platform
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from stemloop import __version__
from stemloop.runtime.errors import InputError
from stemloop.runtime.options import plain


def write_run_record(
    path: Path,
    section: str,
    options: object,
    packages: Iterable[str],
    programs: Mapping[str, str] | None = None,
    **facts: Any,
) -> None:
    """`options` are the section's keys and the seed. `programs` holds the versions of outside programs."""
    keys = plain(options)
    config = {"seed": keys.pop("seed"), section: keys}
    versions = {"stemloop": __version__, "python": platform.python_version()}
    versions |= {name: version(name) for name in packages} | dict(programs or {})
    path.write_text(json.dumps({"config": config, "versions": versions, **facts}, indent=2) + "\n", encoding="utf-8")


def read_run_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
        if isinstance(record["config"], dict):
            return record
    except (ValueError, LookupError, TypeError):
        pass
    raise InputError(
        f"{path} is empty or damaged, so the results beside it cannot be told from your own files; move them"
    )
