"""Stockholm alignments. Each member gets its own structure if it has one, and else the consensus."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from stemloop.formats.dotbracket import parse_structure
from stemloop.formats.records import Record, try_record
from stemloop.runtime.errors import InputError, located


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
            case ["#=GF", "AC" | "ID" as tag, name, *_]:
                self.names[tag] = name
            case ["#=GC", "SS_cons", marks]:
                self.consensus += marks
                self.uses_in_block.clear()
            case ["#=GR", name, "SS", marks]:
                self.own_structures[name, self.uses_in_block[name]] += marks
            case [name, *letters] if not name.startswith("#"):
                self.uses_in_block[name] += 1
                self.rows[name, self.uses_in_block[name]] += "".join(letters)

    def records(self) -> Iterator[Record]:
        family = self.names.get("AC") or self.names.get("ID", "")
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


def read_stockholm(lines: Iterable[str]) -> Iterator[Record]:
    alignment = _Alignment()
    for line in lines:
        if line.strip() == "//":
            yield from alignment.records()
            alignment = _Alignment()
        else:
            alignment.add(line.split())
    if alignment.rows:
        raise InputError("the alignment does not end with //, so the file may be cut short")
