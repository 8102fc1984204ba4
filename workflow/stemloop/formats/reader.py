"""RNAs from files and folders, in whichever format each file turns out to be."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from stemloop.errors import InputError, located
from stemloop.formats.fasta import read_bprna, read_fasta, read_seq
from stemloop.formats.pairlists import BPSEQ_LINE, CT_LINE, read_bpseq, read_ct
from stemloop.formats.reactivities import read_profile
from stemloop.formats.records import Record
from stemloop.formats.sequence_tables import find_sequence_header, read_sequence_table
from stemloop.formats.stockholm import read_stockholm
from stemloop.formats.text import files_in, read_lines, uncompressed_name

log = logging.getLogger(__name__)

SUFFIXES = frozenset(
    {".fa", ".fasta", ".fas", ".fna", ".ffn", ".frn", ".mfa", ".afa", ".fsa", ".seq", ".txt", ".tsv", ".csv", ".tab"}
    | {".dbn", ".db", ".dot", ".bracket", ".fold", ".out", ".ct", ".bpseq", ".st", ".sta", ".map"}
    | {".sto", ".stk", ".stockholm", ".seed"}
)
_OTHER_FORMATS = {"@": "FASTQ", "LOCUS ": "GenBank", "CLUSTAL": "Clustal"}


def _read_map(lines: Sequence[str]) -> Iterator[Record]:
    profile = read_profile(lines)
    if len(profile.bases) != max(profile.positions):
        raise InputError("it holds reactivities but no whole sequence; give it as reactivities, beside a sequence file")
    sequence = "".join(base for _, base in sorted(zip(profile.positions, profile.bases, strict=True)))
    yield Record("", sequence, reactivity=profile.along(sequence))


def _parse(lines: Sequence[str], suffix: str) -> Iterator[Record]:
    head = [line.strip() for line in lines[:200] if line.strip()]
    content = [line for line in head if not line.startswith("#")]
    if any(line.upper().startswith(("# STOCKHOLM", "#=G")) for line in head):
        return read_stockholm(lines)
    if suffix in (".map", ".shape"):
        return _read_map(lines)
    if any(map(CT_LINE.match, content)):
        return read_ct(lines)
    if any(map(BPSEQ_LINE.match, content)):
        return read_bpseq(lines)
    if any(line.startswith("#Name:") for line in head):
        return read_bprna(lines)
    if not content or any(line.startswith(">") for line in content[:5]):
        return read_fasta(lines)
    if content[0].startswith(";") and re.search(r"[A-Za-z]\s*1$", "\n".join(lines).rstrip()):
        return read_seq(lines)
    if header := find_sequence_header(lines):
        return read_sequence_table(lines, header)
    for start, name in _OTHER_FORMATS.items():
        if content[0].startswith(start):
            raise InputError(f"this looks like {name}; convert it to FASTA")
    return read_fasta(lines)


def read_file(path: Path) -> list[Record]:
    """The records of one file. Those without a name are named after the file."""
    name = uncompressed_name(path)
    with located(path):
        records = list(_parse(list(read_lines(path)), name.suffix.lower()))
        if not records:
            raise InputError("it holds no sequence")
    for number, record in enumerate(records, 1):
        record.id = record.id or " ".join(name.stem.split()) + (f"_{number}" if len(records) > 1 else "")
    return records


def make_ids_unique(records: Sequence[Record]) -> None:
    """Later uses of an id become id_2, id_3 and so on."""
    taken = {record.id for record in records}
    last_number: dict[str, int] = {}
    renamed = []
    for record in records:
        original = record.id
        if original not in last_number:
            last_number[original] = 1
            continue
        while record.id in taken:
            last_number[original] += 1
            record.id = f"{original}_{last_number[original]}"
        taken.add(record.id)
        renamed.append(record.id)
    if renamed:
        log.warning("%d repeated id(s) got a number, such as %r", len(renamed), renamed[0])


def read_records(inputs: Iterable[Path]) -> list[Record]:
    """Every RNA in the files and folders, in order, under ids that are unique."""
    records = [record for path in files_in(inputs, SUFFIXES) for record in read_file(path)]
    make_ids_unique(records)
    return records
