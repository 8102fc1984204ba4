"""Finding the reactivity files among all that a probing pipeline leaves in a folder."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from stemloop.formats.probing_files import LINES_TO_TELL_FORMAT
from stemloop.formats.probing_tables import find_probing_header
from stemloop.formats.reactivities import is_value, parse_position, split_cells
from stemloop.formats.rna_framework import is_rna_framework
from stemloop.formats.suffixes import REACTIVITY_SUFFIXES
from stemloop.formats.text import files_in, read_lines, uncompressed_name
from stemloop.runtime.errors import InputError

log = logging.getLogger(__name__)

_ONLY_FOR_REACTIVITIES = {".shape", ".map", ".dms", ".dat"}
# ShapeMapper writes the same values three times. The first two of these also name the bases.
_SHAPEMAPPER_ENDINGS = (".map", "_profile.txt", ".shape")
_SHAPEMAPPER_OTHERS = re.compile(r"(_colors|_mutation_counts|_classified_mutations|_abundance|shapemapper_log)\.txt$")


def _shapemapper_stem(file: Path) -> tuple[str, int] | None:
    """The name without ShapeMapper's ending, and that ending's rank."""
    name = uncompressed_name(file).name
    for rank, ending in enumerate(_SHAPEMAPPER_ENDINGS):
        if name.lower().endswith(ending):
            return name[: -len(ending)], rank
    return None


def rna_names(file: Path) -> list[str]:
    """The RNAs that a file may be named after, likeliest first. ShapeMapper puts its run's name before the RNA's."""
    names = [uncompressed_name(file).stem]
    if written := _shapemapper_stem(file):
        words = written[0].split("_")
        names += ["_".join(words[start:]) for start in range(len(words))]
    return names


def _looks_like_reactivities(file: Path) -> bool:
    name = uncompressed_name(file)
    if name.suffix.lower() in _ONLY_FOR_REACTIVITIES:
        return True
    if _SHAPEMAPPER_OTHERS.search(name.name):
        return False
    try:
        top = list(islice(read_lines(file), LINES_TO_TELL_FORMAT))
    except InputError:
        return False
    try:
        if is_rna_framework(top) or find_probing_header(top):
            return True
    except InputError:
        return True  # reading it will say what is wrong with its headings
    rows = [cells for line in top if any(cells := split_cells(line.strip()))]
    numbered = [row for row in rows if parse_position(row[0]) is not None and any(map(is_value, filter(None, row[1:])))]
    return 2 * len(numbered) > len(rows)


def _in_folder(folder: Path) -> Iterator[Path]:
    others = []
    files = files_in([folder], REACTIVITY_SUFFIXES)
    for file in files:
        if _looks_like_reactivities(file):
            yield file
        else:
            others.append(file.name)
    names = ", ".join(others[:5]) + (", ..." if len(others) > 5 else "")
    if len(others) == len(files):
        raise InputError(f"{folder}: no file in the folder holds reactivities ({names}); give one by name to see why")
    if others:
        log.warning("%s: passed over %d file(s) that hold no reactivities: %s", folder, len(others), names)


def reactivity_files(inputs: Iterable[Path]) -> list[Path]:
    """The files named, and those in the folders named that hold reactivities. Of ShapeMapper's copies, one."""
    files = [
        file
        for path in inputs
        for file in (_in_folder(path) if path.is_dir() else files_in([path], REACTIVITY_SUFFIXES))
    ]
    best: dict[tuple[Path, str], tuple[int, Path]] = {}
    for file in files:
        stem, rank = _shapemapper_stem(file) or (file.name, 0)
        best[file.parent, stem] = min(best.get((file.parent, stem), (rank, file)), (rank, file))
    return [file for _, file in best.values()]
