"""Stockholm alignments. Each member gets its own structure if it has one, and else the consensus."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from stemloop.formats.dotbracket import CLOSING, OPENING, parse_structure
from stemloop.formats.records import Record, try_record
from stemloop.runtime.errors import InputError, located

_AS_WUSS = str.maketrans(OPENING[:27] + CLOSING[:27], f"<{ascii_uppercase}>{ascii_lowercase}")


class Family(NamedTuple):
    accession: str  # such as RF00005; empty for a family that has only a name
    name: str
    description: str = ""
    clan: str = ""
    gathering: float = 0.0  # the score in bits from which its curators count a match as a member

    @property
    def key(self) -> str:
        """What its members have as their `family`."""
        return self.accession or self.name

    def __str__(self) -> str:
        return " ".join(filter(None, (self.accession, self.name)))


@dataclass
class _Alignment:
    # Keyed by name and by which use of that name within a block, since names may repeat.
    rows: dict[tuple[str, int], str] = field(default_factory=lambda: defaultdict(str))
    own_structures: dict[tuple[str, int], str] = field(default_factory=lambda: defaultdict(str))
    uses_in_block: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    consensus: str = ""
    names: dict[str, str] = field(default_factory=dict)

    def add(self, fields: list[str]) -> None:
        match fields:
            case ["#=GF", "AC" | "ID" | "CL" | "GA" as tag, name, *_]:
                self.names[tag] = name
            case ["#=GF", "DE", *words]:
                self.names["DE"] = " ".join([*self.names.get("DE", "").split(), *words])
            case ["#=GC", "SS_cons", marks]:
                self.consensus += marks
                self.uses_in_block.clear()
            case ["#=GR", name, "SS", marks]:
                self.own_structures[name, self.uses_in_block[name]] += marks
            case [name, *letters] if not name.startswith("#"):
                self.uses_in_block[name] += 1
                self.rows[name, self.uses_in_block[name]] += "".join(letters)

    @property
    def family(self) -> Family:
        accession, name, description, clan = (self.names.get(tag, "") for tag in ("AC", "ID", "DE", "CL"))
        # Pfam ends the line with a semicolon, and some tools fill it with a placeholder.
        number = re.match(r"\d+(\.\d*)?", self.names.get("GA", ""))
        return Family(accession, name, description, clan, float(number[0]) if number else 0.0)

    def records(self) -> Iterator[Record]:
        family = self.family.key
        self._join_blocks()
        with located(f"SS_cons of {family or 'the alignment'}"):
            consensus = parse_structure(self.consensus) if self.consensus else None
        for number, (key, letters) in enumerate(self.rows.items(), 1):
            style = "core" if consensus is not None and key not in self.own_structures else ""
            yield try_record(
                key[0], number, letters, self.own_structures.get(key, consensus), family=family, style=style
            )

    def _join_blocks(self) -> None:
        """With no consensus line to end each block, a name's later uses are its later blocks."""
        if not self.consensus:
            for parts in (self.rows, self.own_structures):
                for name, use in list(parts):
                    if use > 1:
                        parts[name, 1] += parts.pop((name, use))


def read_alignments(lines: Iterable[str]) -> Iterator[tuple[Family, list[Record]]]:
    """Each alignment's family and rows."""
    alignment = _Alignment()
    for line in lines:
        if line.strip() == "//":
            yield alignment.family, list(alignment.records())
            alignment = _Alignment()
        else:
            alignment.add(line.split())
    if alignment.rows:
        raise InputError("the alignment does not end with //, so the file may be cut short")


def _row_names(ids: Iterable[str]) -> list[str]:
    """One word each, which no parser takes for markup, and no two alike."""
    names: dict[str, None] = {}
    for stem in (re.sub(r"^[#/]|\s", "_", name) for name in ids):
        names[next(name for number in count(1) if (name := stem + f"_{number}" * (number > 1)) not in names)] = None
    return [*names]


def format_alignment(name: str, rows: Mapping[str, str], structure: str) -> str:
    """`structure` is dot-bracket. Infernal takes its pseudoknots as letters, and knows fewer kinds of base."""
    marks = structure.translate(_AS_WUSS)
    lines = [
        *zip(_row_names(rows), (re.sub("[IPX]", "N", row) for row in rows.values()), strict=True),
        ("#=GC SS_cons", marks),
    ]
    width = max(len(label) for label, _ in lines)
    body = "".join(f"{label:{width}} {text}\n" for label, text in lines)
    return f"# STOCKHOLM 1.0\n#=GF ID {'_'.join(name.split())}\n\n{body}//\n"


def read_stockholm(lines: Iterable[str]) -> Iterator[Record]:
    return (record for _, rows in read_alignments(lines) for record in rows)
