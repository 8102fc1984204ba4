"""GenBank, EMBL, FASTQ and the alignment formats that Biopython reads."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, Any, cast

from stemloop.formats.records import Record, try_record
from stemloop.runtime.errors import InputError

_LINES_OF_TITLE = 20
_FIRST_LINES = {
    "GenBank": re.compile(r"LOCUS {2,}\S|LOCUS\s+\S+\s+\d+ (bp|aa)"),
    "EMBL": re.compile(r"ID   .*;"),
    "FASTQ": re.compile(r"@(?!(HD|SQ)\t)"),
    "Clustal": re.compile(r"CLUSTAL[ WX]|CLUSTAL$|(MUSCLE|PROBCONS|MSAPROBS|Kalign).* alignment"),
    "PHYLIP": re.compile(r"\s*\d+\s+\d+\s*$"),
    "NEXUS": re.compile(r"#NEXUS", re.IGNORECASE),
}


class _LineStream(io.TextIOBase):
    """Lines as the open file that Biopython asks for, so that they still stream."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = (
            line.replace("\N{NO-BREAK SPACE}", " ").rstrip() + "\n" for line in lines if not line.startswith("```")
        )

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return next(self._lines, "")

    def read(self, size: int | None = -1, /) -> str:
        return "" if size == 0 else "".join(self._lines)


def standard_format(top: Sequence[str]) -> tuple[str, int] | None:
    """The format, and the line on which it starts, below any title."""
    for number, line in enumerate(top[:_LINES_OF_TITLE]):
        if line.startswith(">"):
            break
        is_first = not any(above.strip() and not above.startswith(("#", "```")) for above in top[:number])
        if line.startswith(("@HD\t", "@SQ\t")):
            raise InputError("this is a SAM file of aligned reads; convert it with samtools fasta")
        for name, first_line in _FIRST_LINES.items():
            if not first_line.match(line.replace("\N{NO-BREAK SPACE}", " ")):
                continue
            if name == "FASTQ" and not any(below.startswith("+") for below in top[number:]):
                continue
            if name == "PHYLIP" and not (is_first and _is_phylip(top[number + 1 :])):
                continue
            return name, number
    return None


def _is_phylip(below: Sequence[str]) -> bool:
    """Two numbers may also head a CT file whose RNA has a number for a name."""
    return bool(re.match(r"\s*\S+\s+[A-Za-z.?\-][A-Za-z.?\- ]+$", next(filter(str.strip, below), "")))


def _header(entry: Any) -> str:
    """What the database's FASTA download has: the accession, then the description."""
    accession = entry.name if entry.id.startswith(("<unknown", ".")) else entry.id
    description = "" if entry.description.startswith("<unknown") else entry.description
    return f"{accession} {description}".rstrip(". ")


def _flat_file_entries(lines: Iterable[str], name: str) -> Iterator[tuple[str, str]]:
    from Bio import BiopythonParserWarning, SeqIO

    entries = SeqIO.parse(_LineStream(lines), name.lower())
    while True:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", BiopythonParserWarning)
            entry = next(entries, None)
        # Biopython only warns of lost bases. Its other warnings are about fields that are not used here.
        for warning in caught:
            if re.match("Premature end of file|Expected sequence length", str(warning.message)):
                raise ValueError(warning.message)
        if entry is None:
            return
        yield _header(entry), str(entry.seq) if entry.seq.defined else ""


def _entries(lines: Iterable[str], name: str) -> Iterator[tuple[str, str]]:
    if name in ("GenBank", "EMBL"):
        yield from _flat_file_entries(lines, name)
    elif name == "FASTQ":
        from Bio.SeqIO.QualityIO import FastqGeneralIterator

        for title, letters, _ in FastqGeneralIterator(cast(IO[str], _LineStream(lines))):
            yield title, letters
    else:
        from Bio import AlignIO

        if name == "Clustal":  # the marks of conserved columns lose their width when an editor trims the lines
            lines = (line if line.strip(" *:.\N{NO-BREAK SPACE}") else "" for line in lines)
        kind = "phylip-relaxed" if name == "PHYLIP" else name.lower()
        for alignment in AlignIO.parse(_LineStream(lines), kind):
            yield from ((row.id, str(row.seq).replace("?", "N")) for row in alignment)


def read_standard(lines: Iterable[str], name: str, start: int) -> Iterator[Record]:
    number = 0
    try:
        for number, (header, letters) in enumerate(_entries(islice(lines, start, None), name), 1):
            yield try_record(header, number, letters)
    except InputError:
        raise
    except Exception as error:  # Biopython's parsers raise errors of many kinds, and assert
        cause = " ".join(str(error).split())[:200] or "its layout is not the standard one"
        place = f" after record {number}" if number else ""
        raise InputError(f"this {name} file is cut short or damaged{place}: {cause}") from None
