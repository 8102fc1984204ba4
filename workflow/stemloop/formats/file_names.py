"""Users' names as the names of files."""

import re
from collections.abc import Iterable

_LONGEST_NAME = 60


def file_stem(name: str) -> str:
    """The first word, in characters that are safe in any path."""
    return re.sub(r"[^\w.+-]", "_", name.split()[0]).lstrip(".-+")[:_LONGEST_NAME] or "rna"


def file_names(given: Iterable[str]) -> list[str]:
    """No two are alike, even to a file system that ignores case."""
    names, taken = [], set()
    for stem in map(file_stem, given):
        name, number = stem, 1
        while name.casefold() in taken:
            name = f"{stem}_{(number := number + 1)}"
        taken.add(name.casefold())
        names.append(name)
    return names
