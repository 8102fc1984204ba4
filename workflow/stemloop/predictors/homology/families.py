"""Profiles of a user's own families."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from stemloop.formats.reader import read_structures
from stemloop.formats.records import Record
from stemloop.formats.text import uncompressed_name
from stemloop.predictors.homology.library import FEWEST_MEMBERS, ProfileLibrary, build_library
from stemloop.predictors.homology.relatives import find_relatives
from stemloop.runtime.errors import InputError


def library_from_files(sources: Iterable[Path]) -> ProfileLibrary:
    """RNAs that name no family belong to one named after their file or folder."""
    parts = []
    for source in sources:
        families: dict[str, list[Record]] = defaultdict(list)
        for record in read_structures([source]):
            record.family = record.family or uncompressed_name(source).stem
            families[record.family].append(record)
        for name, members in families.items():
            parts.append(build_library(members, find_relatives(members, 1), np.ones(len(members), np.bool_)))
            if not parts[-1].families:
                raise InputError(
                    f"{source}: the family {name!r} needs {FEWEST_MEMBERS} different RNAs of about one length"
                )
    return ProfileLibrary.join(parts)
