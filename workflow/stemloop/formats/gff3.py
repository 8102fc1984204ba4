"""Writing GFF3."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

_RESERVED_IN_SEQID = re.compile(r"[^a-zA-Z0-9.:^*$@!+_?|-]")
_RESERVED_IN_ATTRIBUTE = re.compile(r"[\x00-\x1f\x7f%;=&,]")


class Annotation(NamedTuple):
    seqid: str
    kind: str  # a term of the Sequence Ontology
    start: int  # from 1
    end: int  # included
    score: float
    strand: str
    attributes: Mapping[str, str | Sequence[str]]  # those that are empty are left out


def _escaped(text: str, reserved: re.Pattern[str]) -> str:
    return reserved.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), text)


def _attribute(tag: str, value: str | Sequence[str]) -> str:
    values = [value] if isinstance(value, str) else value
    return f"{tag}={','.join(_escaped(each, _RESERVED_IN_ATTRIBUTE) for each in values)}"


def write_gff3(path: Path, annotations: Sequence[Annotation], lengths: Mapping[str, int]) -> None:
    with path.open("w", encoding="utf-8", newline="") as handle:
        handle.write("##gff-version 3\n")
        for seqid in dict.fromkeys(annotation.seqid for annotation in annotations):
            handle.write(f"##sequence-region {_escaped(seqid, _RESERVED_IN_SEQID)} 1 {lengths[seqid]}\n")
        for seqid, kind, start, end, score, strand, attributes in annotations:
            described = ";".join(_attribute(tag, value) for tag, value in attributes.items() if value)
            place = f"{_escaped(seqid, _RESERVED_IN_SEQID)}\tstemloop\t{kind}\t{start}\t{end}"
            handle.write(f"{place}\t{score:g}\t{strand}\t.\t{described}\n")
