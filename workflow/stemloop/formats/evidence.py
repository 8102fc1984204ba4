"""Reactivity and constraint files, matched to the RNAs that they describe."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from stemloop.errors import InputError, located, nearest
from stemloop.formats.alphabet import clean_sequence, looks_like_sequence
from stemloop.formats.dotbracket import Constraint
from stemloop.formats.fasta import split_entries
from stemloop.formats.reactivities import read_profile
from stemloop.formats.records import Record
from stemloop.formats.suffixes import CONSTRAINT_SUFFIXES, REACTIVITY_SUFFIXES
from stemloop.formats.text import files_in, read_lines, uncompressed_name


def _loose(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.casefold())


class _Finder:
    """Finds an RNA by its id, by the id's first word, or by either as it would be spelt in a file's name."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._records = records
        self._by_spelling: list[dict[str, list[Record]]] = [defaultdict(list) for _ in range(4)]
        for record in records:
            word = record.id.split()[0]
            for index, spelling in zip(
                self._by_spelling, (record.id, word, _loose(record.id), _loose(word)), strict=True
            ):
                index[spelling].append(record)

    def __call__(self, name: str, *, is_only_one: bool) -> Record:
        for index, spelling in zip(self._by_spelling, (name, name, _loose(name), _loose(name)), strict=True):
            if len(found := index.get(spelling, [])) > 1:
                raise InputError(f"{name!r} could mean {found[0].id!r} or {found[1].id!r}")
            if found:
                return found[0]
        if is_only_one and len(self._records) == 1:
            return self._records[0]
        raise InputError(f"no RNA has the id {name!r}{nearest(name, (record.id for record in self._records))}")


def add_reactivities(records: Sequence[Record], inputs: Iterable[Path]) -> None:
    """Each file belongs to the RNA that it is named after."""
    files = files_in(inputs, REACTIVITY_SUFFIXES)
    # ShapeMapper writes the same values as both .shape and .map.
    files = [file for file in files if not (file.suffix == ".shape" and file.with_suffix(".map") in files)]
    find = _Finder(records if files else [])
    for file in files:
        with located(file):
            record = find(uncompressed_name(file).stem, is_only_one=len(files) == 1)
            with located(f"for record {record.id!r}"):
                if record.reactivity is not None:
                    raise InputError("the RNA has reactivities already")
                record.reactivity = read_profile(read_lines(file)).along(record.sequence)


def add_constraints(records: Sequence[Record], inputs: Iterable[Path]) -> None:
    """Entries are a >id line, the sequence if wanted, and the constraint."""
    files = files_in(inputs, CONSTRAINT_SUFFIXES)
    find = _Finder(records if files else [])
    for file in files:
        with located(file):
            entries = list(split_entries(read_lines(file)))
            if not entries:
                raise InputError("it holds no constraint")
            for header, body in entries:
                name = " ".join((header or uncompressed_name(file).stem).split())
                record = find(name, is_only_one=len(files) == len(entries) == 1)
                with located(f"for record {record.id!r}"):
                    letters = "".join(filter(looks_like_sequence, body))
                    if letters and clean_sequence(letters) != record.sequence:
                        raise InputError("the sequence above the constraint differs from the RNA's")
                    constrain(record, "".join(line for line in body if not looks_like_sequence(line)))


def constrain(record: Record, text: str) -> None:
    if record.constraint is not None:
        raise InputError("the RNA has a constraint already")
    if len(text) != len(record.sequence):
        raise InputError(f"the constraint covers {len(text)} positions but the sequence has {len(record.sequence)}")
    record.constraint = Constraint.parse(text)
