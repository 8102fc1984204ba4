"""Reactivity and constraint files, matched to the RNAs that they describe."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from stemloop.formats.alphabet import clean_sequence, looks_like_sequence
from stemloop.formats.dotbracket import Constraint
from stemloop.formats.fasta import split_entries
from stemloop.formats.probing_files import read_probing_data
from stemloop.formats.probing_folders import reactivity_files, rna_names
from stemloop.formats.records import Record
from stemloop.formats.suffixes import CONSTRAINT_SUFFIXES
from stemloop.formats.text import files_in, read_lines, uncompressed_name
from stemloop.runtime.errors import InputError, located, nearest

log = logging.getLogger(__name__)

_CONSTRAINT_LINE = re.compile(r"[.xX|<>()\[\]{}\s]+")
_ENERGY = re.compile(r"\s+\(\s*[-+]?\d[\d.]*\s*\)$")  # as RNAfold writes it after a structure


def _normalised_name(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold())


class RnaFinder:
    """Finds an RNA by its id, by the id's first word, or by either as it would be spelt in a file's name."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._records = records
        self._by_spelling: list[dict[str, list[Record]]] = [defaultdict(list) for _ in range(4)]
        for record in records:
            word = record.id.split()[0]
            for index, spelling in zip(
                self._by_spelling, (record.id, word, _normalised_name(record.id), _normalised_name(word)), strict=True
            ):
                index[spelling].append(record)

    def __call__(self, names: Sequence[str], *, is_only_one: bool) -> Record:
        """The RNA with the first of these names that any has."""
        for name in names:
            for index, spelling in zip(
                self._by_spelling, (name, name, _normalised_name(name), _normalised_name(name)), strict=True
            ):
                if len(found := index.get(spelling, [])) > 1:
                    raise InputError(f"{name!r} could mean {found[0].id!r} or {found[1].id!r}")
                if found:
                    return found[0]
        if is_only_one and len(self._records) == 1:
            return self._records[0]
        raise InputError(f"no RNA has the id {names[0]!r}{nearest(names[0], (record.id for record in self._records))}")


def add_reactivities(records: Sequence[Record], inputs: Iterable[Path]) -> None:
    """Reactivities belong to the RNA that their file names in its text, or else is named after."""
    files = reactivity_files(inputs)
    find = RnaFinder(records if files else [])
    sources: dict[str, Path] = {}
    partial = []
    for file in files:
        with located(file):
            found = read_probing_data(read_lines(file))
            for data in found:
                names = [data.name, *rna_names(file)] if len(found) == 1 else [data.name]
                record = find([name for name in names if name] or [""], is_only_one=len(files) == len(found) == 1)
                with located(f"for record {record.id!r}"):
                    reactivity = data.along(record.sequence)
                    if record.reactivity is None:
                        record.reactivity = reactivity
                        sources[record.id] = file
                    elif not np.array_equal(record.reactivity, reactivity, equal_nan=True):
                        source = sources.get(record.id, "its own file")
                        raise InputError(f"the RNA has reactivities already, and other ones, from {source}")
                if len(data.values) < len(record.sequence):
                    partial.append(f"{file} covers {len(data.values)} of the {len(reactivity)} bases of {record.id!r}")
    if partial:
        shown = "; ".join(partial[:5]) + ("; ..." if len(partial) > 5 else "")
        log.warning("reactivities cover only part of %d RNA(s), and the other bases have none: %s", len(partial), shown)


def _constraint_entries(file: Path) -> list[tuple[str | None, list[str]]]:
    entries = list(split_entries(read_lines(file)))
    if len(entries) > 1 and entries[0][0] is None and not any(map(_CONSTRAINT_LINE.fullmatch, entries[0][1])):
        del entries[0]  # a title
    if not entries:
        raise InputError("it holds no constraint")
    return entries


def add_constraints(records: Sequence[Record], inputs: Iterable[Path]) -> None:
    """Entries are a >id line, the sequence if wanted, and the constraint."""
    files = files_in(inputs, CONSTRAINT_SUFFIXES)
    find = RnaFinder(records if files else [])
    for file in files:
        with located(file):
            entries = _constraint_entries(file)
            for header, body in entries:
                name = " ".join((header or uncompressed_name(file).stem).split())
                record = find([name], is_only_one=len(files) == len(entries) == 1)
                with located(f"for record {record.id!r}"):
                    letters = "".join("".join(filter(looks_like_sequence, body)).replace("&", "").split())
                    if letters and clean_sequence(letters) != record.sequence:
                        raise InputError("the sequence above the constraint differs from the RNA's")
                    marks = "".join(_ENERGY.sub("", line) for line in body if not looks_like_sequence(line))
                    # Word processors turn three dots into one character.
                    constrain(record, "".join(marks.replace("\N{HORIZONTAL ELLIPSIS}", "...").split()))


def constrain(record: Record, text: str) -> None:
    text = text.replace("&", "")
    if record.constraint is not None:
        raise InputError("the RNA has a constraint already")
    if len(text) != len(record.sequence):
        raise InputError(f"the constraint covers {len(text)} positions but the sequence has {len(record.sequence)}")
    record.constraint = Constraint.parse(text)
