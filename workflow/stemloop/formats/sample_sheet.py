"""The sample sheet: one row for each lane of each sample."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from stemloop.formats.tables import Columns, Header, find_header, split_line, table_rows
from stemloop.formats.text import read_lines, tidy_name
from stemloop.runtime.errors import InputError, located, nearest

_COLUMNS: Columns = {
    "sample": ("sample", "samplename", "sampleid", "name", "id"),
    "fq1": ("fq1", "fastq1", "r1", "read1", "reads1", "fastqr1", "r1fastq", "r1file", "file1", "fastq", "reads"),
    "fq2": ("fq2", "fastq2", "r2", "read2", "reads2", "fastqr2", "r2fastq", "r2file", "file2", "mates"),
    "bam": ("bam", "bamfile"),
    "strandedness": ("strandedness", "strand", "strandness", "stranded", "librarystrandedness"),
    "condition": ("condition",),
    "batch": ("batch",),
}
_NO_VALUE = {"", "na", "n/a", "nan", "none", "null", "-"}
_READS_FILE = re.compile(r"[^\s/]+\.(?:fastq|fq|bam)\b\S*", re.IGNORECASE)
_STRANDEDNESS = {
    **dict.fromkeys(("auto", "unknown", "", "na", "n/a", "nan", "-"), "auto"),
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
    condition: str = ""
    batch: str = ""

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

    for key in ("condition", "batch"):
        # A sample may have been sequenced in two batches, which then make one of their own.
        named = {*getattr(sample, key).split(" + "), tidy_name(row.get(key, ""))} - {""}
        setattr(sample, key, " + ".join(sorted(named)))


def _find_sheet_header(lines: Sequence[str]) -> Header | None:
    """With every other column that lists reads too, so that no file goes unnoticed under a misspelt heading."""
    header = find_header(lines, _COLUMNS, "sample")
    if header is None or not header.places.keys() & {"fq1", "bam"}:
        return None
    rows = [split_line(line, header.separator)[: header.width] for line in lines[header.line + 1 :]]
    with_reads = {place for row in rows for place, cell in enumerate(row) if _READS_FILE.search(cell)}
    others = {f"column {place + 1}": place for place in sorted(with_reads - {*header.places.values()})}
    return replace(header, places=header.places | others, find_again=_find_sheet_header)


def _refuse_stray_files(row: dict[str, str]) -> None:
    listed = [row.get(key, "") for key in ("fq1", "fq2", "bam")]
    for cell in row.values():
        for name in _READS_FILE.findall(cell):
            if not any(name in file for file in listed):
                raise InputError(f"{name} is in a column that is not named fq1, fq2 or bam")


def read_sample_sheet(sheet: Path) -> list[Sample]:
    samples: dict[str, Sample] = {}
    seen: dict[str, set[Path]] = {}
    with located(sheet):
        lines = list(read_lines(sheet))
        header = _find_sheet_header(lines)
        if header is None:
            raise InputError("the header needs the columns sample, and fq1 or bam")
        for line, row in table_rows(lines, header):
            name = tidy_name(row["sample"])
            with located(f"line {line}, sample {name!r}"):
                if not name:
                    raise InputError("the sample has no name")
                _add_row(samples.setdefault(name, Sample(name)), row, sheet, seen.setdefault(name, set()))
                _refuse_stray_files(row)
        if not samples:
            raise InputError("it lists no sample")
    return list(samples.values())
