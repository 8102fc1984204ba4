"""The sample sheet: one row for each lane of each sample."""

import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from stemloop.errors import InputError, located, nearest
from stemloop.formats.tables import Columns, find_header, table_rows
from stemloop.formats.text import read_lines

_COLUMNS: Columns = {
    "sample": ("sample", "samplename", "sampleid", "name", "id"),
    "fq1": ("fq1", "fastq1", "r1", "read1", "reads1", "fastqr1", "fastq", "reads"),
    "fq2": ("fq2", "fastq2", "r2", "read2", "reads2", "fastqr2", "mates"),
    "bam": ("bam",),
    "strandedness": ("strandedness", "strand"),
}
_NO_VALUE = {"", "na", "n/a", "nan", "none", "null", "-"}
_STRANDEDNESS = {
    **dict.fromkeys(("auto", "unknown", "", "na"), "auto"),
    **dict.fromkeys(("forward", "yes", "fr", "sense", "fr-secondstrand"), "forward"),
    **dict.fromkeys(("reverse", "rf", "antisense", "fr-firststrand"), "reverse"),
    **dict.fromkeys(("unstranded", "no", "none", "both", "fr-unstranded"), "unstranded"),
}


@dataclass
class Sample:
    name: str
    lanes: list[list[str]] = field(default_factory=list)  # the one or two FASTQ files of each
    bams: list[str] = field(default_factory=list)
    strandedness: str = "auto"

    @property
    def folder(self) -> str:
        """The name if it is safe in any path or command, else a safe stand-in that no other name shares."""
        if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,80}", self.name):
            return self.name
        readable = re.sub(r"[^A-Za-z0-9]+", "_", self.name).strip("_")[:60] or "sample"
        return f"{readable}_{zlib.crc32(self.name.encode()):08x}"


def _existing(cell: str, sheet: Path) -> Path:
    for path in (sheet.parent / Path(cell).expanduser(), Path(cell)):
        if path.is_file():
            return path
    raise InputError(f"{cell}: no such file, beside the sheet or in the working directory")


def _add_row(sample: Sample, row: dict[str, str], sheet: Path, seen: set[Path]) -> None:
    files = {
        key: _existing(row[key], sheet) for key in ("fq1", "fq2", "bam") if row.get(key, "").lower() not in _NO_VALUE
    }
    for path in files.values():
        if path.resolve() in seen:
            raise InputError(f"{path} is listed twice")
        seen.add(path.resolve())
    if [*files] == ["bam"] or ([*files] == ["fq1"] and files["fq1"].suffix.lower() == ".bam"):
        sample.bams += map(str, files.values())
    elif "fq1" in files and "bam" not in files:
        sample.lanes.append([*map(str, files.values())])
    else:
        raise InputError("a row needs fq1, fq1 and fq2, or bam")

    declared = row.get("strandedness", "").lower()
    if declared not in _STRANDEDNESS:
        raise InputError(f"unknown strandedness {declared!r}{nearest(declared, {*_STRANDEDNESS.values()})}")
    if len(stated := {sample.strandedness, _STRANDEDNESS[declared]} - {"auto"}) > 1:
        raise InputError("its lanes differ in strandedness")
    sample.strandedness = stated.pop() if stated else "auto"


def read_sample_sheet(sheet: Path) -> list[Sample]:
    samples: dict[str, Sample] = {}
    seen: dict[str, set[Path]] = {}
    with located(sheet):
        lines = list(read_lines(sheet))
        header = find_header(lines, _COLUMNS, "sample")
        if header is None or not header.places.keys() & {"fq1", "bam"}:
            raise InputError("the header needs the columns sample, and fq1 or bam")
        for line, row in table_rows(lines, header):
            name = " ".join(row["sample"].split())
            with located(f"line {line}, sample {name!r}"):
                if not name:
                    raise InputError("the sample has no name")
                _add_row(samples.setdefault(name, Sample(name)), row, sheet, seen.setdefault(name, set()))
                listed = {Path(row.get(key, "")).name for key in ("fq1", "fq2", "bam")}
                cells = re.findall(r'[^\s,;|"/]+\.(?:fastq|fq|bam)\b[^\s,;|"]*', lines[line - 1], re.IGNORECASE)
                if stray := [cell for cell in cells if not any(file.endswith(cell) for file in listed)]:
                    raise InputError(f"{stray[0]} is in a column that is not named fq1, fq2 or bam")
        if not samples:
            raise InputError("it lists no sample")
    return list(samples.values())
