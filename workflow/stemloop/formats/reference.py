"""Reference FASTA files, which may be too large to hold at once."""

import re
from collections.abc import Iterator
from pathlib import Path

from stemloop.formats.alphabet import LETTERS
from stemloop.formats.text import read_lines
from stemloop.runtime.errors import InputError, located

_TO_DNA = str.maketrans(LETTERS.lower() + "U", LETTERS.replace("U", "T") + "T", " \t-.")
_FOREIGN = re.compile(f"[^{LETTERS}]")
_COMPLEMENT = str.maketrans("ACGTRYKMBDHV", "TGCAYRMKVHDB")


def reverse_complement(sequence: str) -> str:
    return sequence.translate(_COMPLEMENT)[::-1]


def _entries(path: Path) -> Iterator[tuple[str, str]]:
    header = None
    lines = list[str]()
    in_features = False  # Prokka and Bakta put the genome at the end of their GFF3
    for line in read_lines(path):
        if header is None and line.startswith("##gff-version"):
            in_features = True
        elif line.startswith(">"):
            if header is not None:
                yield header, "".join(lines)
            header = line[1:].strip()
            lines = []
        elif header is not None:
            lines.append(line)
        elif line.strip() and line[0] not in "#;" and not in_features:
            raise InputError("this is not FASTA: it does not start with a >name line")
    if header is None:
        raise InputError("it holds no sequence")
    yield header, "".join(lines)


def read_reference(path: Path) -> Iterator[tuple[str, str, str]]:
    """The name, whole header and upper-case DNA of each entry."""
    seen = set()
    with located(path):
        for header, letters in _entries(path):
            name = (header.split() or [""])[0]
            sequence = letters.translate(_TO_DNA)
            if not name or name in seen:
                raise InputError(f"the name {name!r} stands twice" if name else "an entry has no name")
            if not sequence:
                raise InputError(f"record {name!r} has no sequence")
            if foreign := _FOREIGN.search(sequence):
                raise InputError(
                    f"record {name!r}: {foreign[0]!r} at position {foreign.start() + 1} is not a nucleotide"
                )
            seen.add(name)
            yield name, header, sequence
