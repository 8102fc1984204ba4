"""RNAs from files and folders, in whichever format each file turns out to be."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from stemloop.formats.fasta import read_bprna, read_fasta, read_seq
from stemloop.formats.pairlists import BPSEQ_LINE, CT_LINE, read_bpseq, read_ct
from stemloop.formats.probing_files import holds_probing_data, read_probed_records
from stemloop.formats.records import Record, refuse_two_strands
from stemloop.formats.sequence_tables import find_sequence_header, read_sequence_table
from stemloop.formats.standard_formats import read_standard, standard_format
from stemloop.formats.stockholm import read_stockholm
from stemloop.formats.suffixes import SUFFIXES
from stemloop.formats.text import files_in, read_lines, uncompressed_name
from stemloop.runtime.errors import InputError, located

log = logging.getLogger(__name__)

_LINES_TO_TELL_FORMAT = 1000
_IDS_IN_WARNING = 10


def _has_stockholm_marks(lines: Iterable[str]) -> bool:
    return any(line.strip().upper().startswith(("# STOCKHOLM", "#=G")) for line in lines)


def is_stockholm(path: Path) -> bool:
    with located(path):
        return _has_stockholm_marks(islice(read_lines(path), _LINES_TO_TELL_FORMAT))


def _parse(lines: Iterator[str], suffix: str) -> Iterator[Record]:
    top = list(islice(lines, _LINES_TO_TELL_FORMAT))
    lines = chain(top, lines)
    head = [line.strip() for line in top if line.strip()]
    content = [line for line in head if not line.startswith(("#", "```"))]
    if _has_stockholm_marks(head):
        return read_stockholm(lines)
    is_fasta = not content or any(line.startswith(">") for line in content[:5])
    if not is_fasta and holds_probing_data(top, suffix):
        return read_probed_records(lines)
    if standard := standard_format(top):
        return read_standard(lines, *standard)
    if any(map(CT_LINE.match, content)):
        return read_ct(lines)
    if any(map(BPSEQ_LINE.match, content)):
        return read_bpseq(lines)
    if any(line.startswith("#Name:") for line in head):
        return read_bprna(lines)
    if is_fasta:
        return read_fasta(lines)
    ends_like_seq = ";" not in content[-1] and re.search(r"[ACGUT]\s*1$", content[-1], re.IGNORECASE)
    if content[0].startswith(";") and (suffix == ".seq" or ends_like_seq):
        return read_seq(lines)
    if header := find_sequence_header(top):
        return read_sequence_table(lines, header)
    return read_fasta(lines)


def _with_warnings(records: Iterable[Record], path: Path) -> Iterator[Record]:
    """One warning for each kind of remark in the file. Records that are nothing but a remark are left out."""
    counts: Counter[str] = Counter()
    ids: dict[str, list[str]] = defaultdict(list)
    for number, record in enumerate(records, 1):
        if record.remark:
            counts[record.remark] += 1
            if counts[record.remark] <= _IDS_IN_WARNING:
                ids[record.remark].append(repr(record.id) if record.id else f"number {number}")
        if record.sequence or record.fault:
            yield record
    for remark, count in counts.items():
        names = ", ".join(ids[remark]) + (", ..." if count > _IDS_IN_WARNING else "")
        log.warning("%s: %d record(s) %s: %s", path, count, remark, names)


def stream_file(path: Path, *, keep_faulty: bool = False, two_strands: bool = False) -> Iterator[Record]:
    """The records of one file. Those without a name are named after the file."""
    name = uncompressed_name(path)
    with located(path):
        records = _with_warnings(_parse(read_lines(path), name.suffix.lower()), path)
        first = list(islice(records, 2))
        if not first:
            raise InputError("it holds no sequence")
        for number, record in enumerate(chain(first, records), 1):
            if record.fault and not keep_faulty:
                raise InputError(record.fault)
            record.id = record.id or " ".join(name.stem.split()) + (f"_{number}" if len(first) > 1 else "")
            if not two_strands:
                refuse_two_strands(record)
            yield record


def stream_records(inputs: Iterable[Path], *, keep_faulty: bool = False, two_strands: bool = False) -> Iterator[Record]:
    """Every RNA in the files and folders, in order. FASTA and tables are never held whole, and ids may repeat."""
    for path in files_in(inputs, SUFFIXES):
        yield from stream_file(path, keep_faulty=keep_faulty, two_strands=two_strands)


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


def read_records(inputs: Iterable[Path], *, two_strands: bool = False) -> list[Record]:
    """Every RNA in the files and folders, in order, under ids that are unique."""
    records = list(stream_records(inputs, two_strands=two_strands))
    make_ids_unique(records)
    return records


def read_structures(inputs: Sequence[Path]) -> list[Record]:
    """The records that have a structure. A set from `curate` may hold others too, which a warning counts."""
    records = read_records(inputs)
    names = ", ".join(map(str, inputs))
    labelled = [record for record in records if record.structure is not None]
    if not labelled:
        raise InputError(f"{names}: no record has a structure")
    if len(labelled) < len(records):
        log.warning("%s: left out %d record(s) that have no structure", names, len(records) - len(labelled))
    return labelled
