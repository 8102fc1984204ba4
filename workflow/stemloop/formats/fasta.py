"""FASTA and its relatives: dot-bracket files, RNAfold's output, bare sequences, bpRNA's .st and RNAstructure's .seq."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice

from stemloop.formats.bare_sequences import bare_entries, is_only_bases
from stemloop.formats.records import Record, try_record

_ENERGY_LABEL = re.compile(r"^\s*(ENERGY|dG)\s*=\s*\S+\s*", re.IGNORECASE)
_ENERGY_AFTER_STRUCTURE = re.compile(r"\s*[(\[{]\s*[-+]?\d.*$|\s+[-+]?\d.*$")
_RNAFOLD_SUMMARY = re.compile(r"\s*(frequency of mfe|free energy of ensemble)")
_BRACKET = re.compile(r"[()\[\]{}<>]")
_POSITION_NUMBERS = re.compile(r"^\s*\d+\s+|\s+\d+\s*$")
# A line of closing brackets may begin with ">" too.
_CLOSING_BRACKETS = re.compile(r">[.,:_~\-()\[\]{}<>]*(\s+\(\s*-?[\d.]+\))?\s*$")


def without_energy(title: str) -> str:
    return _ENERGY_LABEL.sub("", title).strip()


def _has_open_angle(text: str) -> bool:
    return text.count("<") > text.count(">")


def split_entries(lines: Iterable[str], *, keep_paragraphs: bool = False) -> Iterator[tuple[str | None, list[str]]]:
    """Each header with its lines. Lines above the first header come with None, and may keep their empty lines."""
    header: str | None = None
    body: list[str] = []
    for line in map(str.strip, lines):
        if line.startswith(">") and not (_CLOSING_BRACKETS.match(line) and _has_open_angle("".join(body))):
            if header is not None or body:
                yield header, body
            header = without_energy(line[1:])
            body = []
        elif not line:
            body += [line] * (keep_paragraphs and header is None and bool(body))
        elif line[0] not in ";#`" and not _RNAFOLD_SUMMARY.match(line):
            body.append(line)
    if header is not None or body:
        yield header, body


def _letters(line: str) -> str:
    return line if line.isalpha() else "".join(_POSITION_NUMBERS.sub("", line).split())


def _sequence_and_structure(body: list[str]) -> tuple[str, str | None]:
    """Split an entry whose sequence and structure may both be wrapped. Of several structures the first is taken."""
    first_bracket = next((k for k, line in enumerate(body) if _BRACKET.search(line)), None)
    if first_bracket is None:
        text = "".join(map(_letters, body))
        half = len(text) // 2
        if len(body) > 1 and len(text) == 2 * half and not text[half:].strip(".&+"):
            return text[:half], text[half:]
        return text, None
    marks = ["".join(_ENERGY_AFTER_STRUCTURE.sub("", line).split()) for line in body]
    if first_bracket == 0:
        # Programs that print a single line put the structure after the sequence.
        sequence, *structure = _ENERGY_AFTER_STRUCTURE.sub("", body[0]).split(None, 1)
        return sequence, "".join(structure) or None
    # A line of dots or pseudoknot letters could belong to either part: equal lengths decide.
    for split in range(first_bracket, 0, -1):
        sequence = "".join(map(_letters, body[:split]))
        if len(sequence) in accumulate(map(len, marks[split:])):
            return sequence, "".join(marks[split:])[: len(sequence)]
    return "".join(map(_letters, body[:first_bracket])), "".join(marks[first_bracket:])


def read_fasta(lines: Iterable[str]) -> Iterator[Record]:
    rest = split_entries(lines, keep_paragraphs=True)
    first = list(islice(rest, 2))
    if first and first[0][0] is None:
        above = first.pop(0)[1]
        if not first or any(map(is_only_bases, above)):  # anything else above a header is a title
            first[:0] = bare_entries(above)
    for number, (header, body) in enumerate(chain(first, rest), 1):
        yield try_record(header or "", number, *_sequence_and_structure(body))


def read_bprna(lines: Iterable[str]) -> Iterator[Record]:
    """After each #Name come the sequence, the structure, and annotation that follows from the structure."""
    entries: list[tuple[str, list[str]]] = []
    for line in map(str.strip, lines):
        if line.startswith("#Name:"):
            entries.append((line.removeprefix("#Name:"), []))
        elif line and entries and not line.startswith("#"):
            entries[-1][1].append(line)
    for number, (name, body) in enumerate(entries, 1):
        yield try_record(name.strip(), number, *(body[:2] or [""]))


def read_seq(lines: Iterable[str]) -> Iterator[Record]:
    """Comments, a title, then a sequence that ends with the digit 1."""
    content = (line.strip() for line in lines if line.strip() and not line.lstrip().startswith(";"))
    for number, title in enumerate(content, 1):
        letters = []
        for line in content:
            letters.append(line.removesuffix("1"))
            if line.endswith("1"):
                break
        yield try_record(title, number, "".join(letters))
