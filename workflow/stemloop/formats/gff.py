"""The lines of GTF and GFF3 files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from stemloop.formats.text import read_lines
from stemloop.runtime.errors import InputError

_GTF_ATTRIBUTE = re.compile(r'(\w+)\s+(?:"([^"]*)"|([^;\s]+))')
_GFF_ATTRIBUTES = re.compile(r"\s*[\w.-]+\s*=")
_NO_STRAND = {".", "?", "*"}


class Feature(NamedTuple):
    line: int
    contig: str
    kind: str
    span: tuple[int, int]  # from 0, half-open
    strand: str
    attributes: dict[str, str]


def _attributes(text: str) -> dict[str, str]:
    text = text.strip()
    if text.startswith('"') and text.endswith('"'):  # as a spreadsheet saves the cell
        text = text[1:-1].replace('""', '"')
    if _GFF_ATTRIBUTES.match(text):
        return {key.strip(): value.strip() for key, _, value in (item.partition("=") for item in text.split(";"))}
    return {key: quoted or bare for key, quoted, bare in _GTF_ATTRIBUTE.findall(text)}


def read_features(path: Path) -> Iterator[Feature]:
    """Every feature above any sequences at the file's end."""
    for number, line in enumerate(read_lines(path), 1):
        line = line.lstrip("\N{ZERO WIDTH NO-BREAK SPACE} ")  # joined files may each begin with a byte-order mark
        if line.startswith(("##FASTA", ">")):
            return
        if not line.strip() or line.startswith(("#", '"#', "track ", "browser ")):
            continue
        *cells, attributes = line.split("\t", 8)
        if len(cells) < 8:
            raise InputError(f"line {number} is not GTF or GFF3, which have nine columns separated by tabs")
        contig, _, kind, start, stop, _, strand, _ = (cell.strip('" ') for cell in cells)
        if not (start.isdecimal() and stop.isdecimal() and 0 < int(start) <= int(stop)):
            raise InputError(
                f"line {number} is not GTF or GFF3: {start!r} to {stop!r} is not a start and an end, counted from 1"
            )
        if strand not in ("+", "-") and strand not in _NO_STRAND:
            raise InputError(f"line {number}: the strand is {strand!r}, and must be +, - or a dot")
        yield Feature(number, contig, kind, (int(start) - 1, int(stop)), strand, _attributes(attributes))
