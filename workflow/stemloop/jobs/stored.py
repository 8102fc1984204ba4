"""Objects that one step of a run hands to the next. They are never results: a change to the code makes them anew."""

import pickle
from pathlib import Path
from typing import Any


def store(value: object, path: Path) -> None:
    path.write_bytes(pickle.dumps(value))


def restore(path: Path) -> Any:
    return pickle.loads(path.read_bytes())
