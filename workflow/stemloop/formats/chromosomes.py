"""Sequences of any length, read a part at a time so that no chromosome is held whole."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from stemloop.formats.alphabet import clean_sequence
from stemloop.formats.reader import stream_file
from stemloop.formats.records import record_place
from stemloop.formats.suffixes import SUFFIXES
from stemloop.formats.text import decoded, files_in, read_lines, tidy_name, uncompressed_name
from stemloop.runtime.errors import InputError, located
from stemloop.runtime.parallel import batches

_PART = 1_000_000  # bases


def _holds_chromosomes(path: Path) -> bool:
    """Whether it is plain FASTA as far as a record that is too long for one part."""
    length = None
    for line in filter(None, map(str.strip, read_lines(path))):
        if line.startswith(">"):
            length = 0
        elif length is None or not line.isalpha():
            return False
        elif (length := length + len(line)) > _PART:
            return True
    return False


def _parts(lines: Iterable[str], place: str) -> Iterator[str]:
    done = 0
    for batch in batches(lines, len, _PART):
        text = "".join(batch)
        for start in range(0, len(text), _PART):  # a chromosome may be on one line
            with located(place + f", counting from base {done + 1:,}" * bool(done)):
                part = clean_sequence("".join(text[start : start + _PART].split()))
            done += len(part)
            yield part
    if not done:
        raise InputError(f"{place}: it has no sequence")


def _entries(path: Path) -> Iterator[tuple[str, Iterator[str]]]:
    def numbered() -> Iterator[tuple[int, str]]:
        number = 0
        with located(path):
            for line in map(str.strip, read_lines(path)):
                if line and line[0] not in ";#":
                    number += line[0] == ">"
                    yield number, decoded(line)

    for number, entry in groupby(numbered(), lambda item: item[0]):
        lines = (line for _, line in entry)
        header = tidy_name(next(lines)[1:])
        parts = _parts(lines, f"{path}: {record_place(header, number)}")
        yield header or f"{uncompressed_name(path).stem}_{number}", parts


def stream_sequences(inputs: Iterable[Path]) -> Iterator[tuple[str, Iterable[str]]]:
    """Each header with the parts of its sequence, which must be read before the next header."""
    for path in files_in(inputs, SUFFIXES):
        with located(path):
            is_long = _holds_chromosomes(path)
        yield from _entries(path) if is_long else ((record.id, [record.sequence]) for record in stream_file(path))
