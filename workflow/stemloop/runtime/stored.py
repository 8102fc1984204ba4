"""Records that one step of a run hands to the next. They are never results: a change to the code makes them anew."""

import pickle
from pathlib import Path
from typing import TypeVar

Kind = TypeVar("Kind")


def store(value: object, path: Path) -> None:
    with path.open("wb") as file:
        pickle.dump(value, file)


def restore(path: Path, kind: type[Kind]) -> Kind:
    with path.open("rb") as file:
        value = pickle.load(file)
    assert isinstance(value, kind), f"{path} holds a {type(value).__name__}"
    return value


def restore_list(path: Path, kind: type[Kind]) -> list[Kind]:
    values = restore(path, list)
    assert all(isinstance(value, kind) for value in values), path
    return values
