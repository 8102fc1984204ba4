"""The record of a run that lies beside its results."""

import json
import platform
from collections.abc import Iterable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from stemloop import __version__


def write_run_record(path: Path, config: Mapping[str, Any], packages: Iterable[str], **facts: Any) -> None:
    """`config` is resolved and holds the seed, so it can be given to the workflow as it stands."""
    versions = {"stemloop": __version__, "python": platform.python_version()}
    versions |= {name: version(name) for name in packages}
    path.write_text(json.dumps({"config": config, "versions": versions, **facts}, indent=2) + "\n", encoding="utf-8")


def read_run_record(path: Path) -> dict[str, Any]:
    return json.loads(path.read_text(encoding="utf-8"))
