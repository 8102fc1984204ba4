"""RNAs from files and folders, in whichever format each file turns out to be."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from stemloop.errors import InputError, located
from stemloop.formats.fasta import read_bprna, read_fasta, read_seq
from stemloop.formats.pairlists import BPSEQ_LINE, CT_LINE, read_bpseq, read_ct
from stemloop.formats.reactivities import read_profile
from stemloop.formats.records import Record
from stemloop.formats.sequence_tables import find_sequence_header, read_sequence_table
from stemloop.formats.stockholm import read_stockholm
from stemloop.formats.suffixes import SUFFIXES
from stemloop.formats.text import files_in, read_lines, uncompressed_name

log = logging.getLogger(__name__)

_LINES_TO_TELL_FORMAT = 1000
_OTHER_FORMATS = {"@": "FASTQ", "LOCUS ": "GenBank", "CLUSTAL": "Clustal"}


def _read_map(lines: Iterable[str]) -> Iterator[Record]:
    profile = read_profile(lines)
    if len(profile.bases) != max(profile.positions):
        raise InputError("it holds reactivities but no whole sequence; give it as reactivities, beside a sequence file")
    sequence = "".join(base for _, base in sorted(zip(profile.positions, profile.bases, strict=True)))
    yield Record("", sequence, reactivity=profile.along(sequence))


def _parse(lines: Iterator[str], suffix: str) -> Iterator[Record]:
    top = list(islice(lines, _LINES_TO_TELL_FORMAT))
    lines, head = chain(top, lines), [line.strip() for line in top if line.strip()]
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
    if content[0].startswith(";") and (suffix == ".seq" or re.search(r"[ACGUT]\s*1$", content[-1], re.IGNORECASE)):
        return read_seq(lines)
    if header := find_sequence_header(top):
        return read_sequence_table(lines, header)
    for start, name in _OTHER_FORMATS.items():
        if content[0].startswith(start):
            raise InputError(f"this looks like {name}; convert it to FASTA")
    return read_fasta(lines)


def stream_file(path: Path, *, keep_faulty: bool = False) -> Iterator[Record]:
    """The records of one file. Those without a name are named after the file."""
    name = uncompressed_name(path)
    with located(path):
        records = _parse(read_lines(path), name.suffix.lower())
        first = list(islice(records, 2))
        if not first:
            raise InputError("it holds no sequence")
        for number, record in enumerate(chain(first, records), 1):
            if record.fault and not keep_faulty:
                raise InputError(record.fault)
            record.id = record.id or " ".join(name.stem.split()) + (f"_{number}" if len(first) > 1 else "")
            yield record


def stream_records(inputs: Iterable[Path], *, keep_faulty: bool = False) -> Iterator[Record]:
    """Every RNA in the files and folders, in order. FASTA and tables are never held whole, and ids may repeat."""
    for path in files_in(inputs, SUFFIXES):
        yield from stream_file(path, keep_faulty=keep_faulty)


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
    records = list(stream_records(inputs))
    make_ids_unique(records)
    return records


def read_structures(inputs: Sequence[Path]) -> list[Record]:
    """The records that have a structure. A set from `curate` may hold others too, which a warning counts."""
    records, names = read_records(inputs), ", ".join(map(str, inputs))
    labelled = [record for record in records if record.structure is not None]
    if not labelled:
        raise InputError(f"{names}: no record has a structure")
    if len(labelled) < len(records):
        log.warning("%s: left out %d record(s) that have no structure", names, len(records) - len(labelled))
    return labelled
