"""From lanes to one BAM for each sample, and from a user's BAM back to a lane."""

import json
import math
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from stemloop.jobs.bias.tools import lane_files, qc_folder, unless_given
from stemloop.runtime.programs import run

_HISAT2_FILES = 8  # in an index


def build_aligner_index(reference: Path, aligner_index: Path, aligner: str, extra: Sequence[str], threads: int) -> None:
    aligner_index.mkdir(parents=True)
    genome = reference / "genome.fa"
    if aligner == "hisat2":
        run(["hisat2-build", "--quiet", "-p", threads, *extra, genome, aligner_index / "genome"])
        return
    # STAR's manual gives both formulas, for small genomes and for references of many pieces.
    size = json.loads((reference / "size.json").read_text())
    options = ["--genomeSAindexNbases", min(14, int(math.log2(size["bases"]) / 2 - 1))]
    options += ["--genomeChrBinNbits", min(18, int(math.log2(max(size["bases"] / size["contigs"], 100))))]
    if _is_spliced(reference):
        options += ["--sjdbGTFfile", reference / "genes.gtf"]
    run(
        [
            *("STAR", "--runMode", "genomeGenerate", "--runThreadN", threads, "--genomeDir", aligner_index),
            *("--genomeFastaFiles", genome, "--outFileNamePrefix", f"{aligner_index}/", *unless_given(options, extra)),
        ]
    )


def hisat2_index_files(index: Path) -> list[Path]:
    """The first file of each index that has this prefix, or else lies in this folder."""
    named = [path for suffix in (".1.ht2", ".1.ht2l") if (path := Path(f"{index}{suffix}")).exists()]
    return named or sorted(index.glob("*.1.ht2*"))


def _is_spliced(reference: Path) -> bool:
    return (reference / "splice_sites.txt").stat().st_size > 0


def align(
    lane: Path,
    reference: Path,
    aligner_index: Path,
    bam: Path,
    qc: Path,
    aligner: str,
    extra: Sequence[str],
    threads: int,
) -> None:
    """The BAM keeps mates together, and the reads that did not align. `aligner_index` may be its file."""
    files, sample = lane_files(lane), lane.name.partition("+")[0]
    qc_folder(qc, "hisat2" if aligner == "hisat2" else "STAR", "--version")
    command: list[object]
    if aligner == "hisat2":
        # HISAT2's wrapper hands its arguments to a shell, so the index gets a plain name and `extra` is quoted.
        (first,) = [aligner_index] if aligner_index.is_file() else hisat2_index_files(aligner_index)
        prefix, _, suffix = first.name.rpartition(".1.")
        for number in range(1, _HISAT2_FILES + 1):
            (qc / f"index.{number}.{suffix}").symlink_to(first.with_name(f"{prefix}.{number}.{suffix}").resolve())
        # Sites learnt from the reads depend on which thread sees which read first.
        command = ["hisat2", "-p", threads, "--reorder", "--no-temp-splicesite", "-x", qc / "index"]
        command += ["--rg-id", lane.name, "--rg", f"SM:{sample}", "--rg", f"LB:{sample}"]
        command += ["--new-summary", "--summary-file", qc / f"{lane.name}.txt"]
        if _is_spliced(reference):
            command += ["--known-splicesite-infile", reference / "splice_sites.txt"]
        else:
            command += ["--no-spliced-alignment", "--maxins", 1000]
        command += ["-1", files[0], "-2", files[1]] if len(files) == 2 else ["-U", files[0]]
        command += map(shlex.quote, extra)
    else:
        command = [
            "STAR",
            "--runThreadN",
            threads,
            "--genomeDir",
            aligner_index.parent if aligner_index.is_file() else aligner_index,
            "--outFileNamePrefix",
            f"{qc / lane.name}.",
        ]
        command += ["--outStd", "SAM", "--outSAMunmapped", "Within", "--outFilterMultimapNmax", 100]
        command += ["--outSAMorder", "PairedKeepInputOrder", "--readFilesIn", *files]
        command += ["--readFilesCommand", "gzip", "-dc"] if files[0].suffix == ".gz" else []
        command += [] if _is_spliced(reference) else ["--alignIntronMax", 1, "--alignMatesGapMax", 1000]
        command = unless_given(
            [*command, "--outSAMattrRGline", f"ID:{lane.name}", f"SM:{sample}", f"LB:{sample}"], extra
        )
    run(command, ["samtools", "view", "-1", "-o", bam, "-"])
    for link in qc.glob("index.*.ht2*"):
        link.unlink()


def collate(source: Path, bam: Path, threads: int) -> None:
    """Bring the mates of a user's BAM together, as an aligner leaves them."""
    run(["samtools", "collate", "-@", threads - 1, "-o", bam, source.resolve(), bam.with_suffix(".part")])


def extract_reads(bam: Path, lane: Path, threads: int) -> None:
    """A collated BAM as a lane. Reads with no mate in it make a lane of their own, `single`, inside that."""
    (lane / "single").mkdir(parents=True)
    alone = [lane / "single" / name for name in ("R1.fastq.gz", "unpaired.gz")]
    outputs = ["-1", lane / "R1.fastq.gz", "-2", lane / "R2.fastq.gz", "-s", alone[0], "-0", alone[1]]
    run(["samtools", "fastq", "-@", threads - 1, "-n", *outputs, bam])
    with alone[0].open("ab") as joined, alone[1].open("rb") as rest:
        shutil.copyfileobj(rest, joined)
    alone[1].unlink()


def merge_lanes(
    lanes: Sequence[Path], bam: Path, bam_index: Path, qc: Path, extra: Sequence[str], threads: int
) -> None:
    """One sorted and indexed BAM, with duplicates marked."""
    qc_folder(qc, "samtools", "--version")
    # `cat` keeps one header, which must name every lane's read group.
    first, *others = (run(["samtools", "view", "--no-PG", "-H", lane]).splitlines() for lane in lanes)
    groups = {
        re.findall(r"\tID:([^\t]*)", line)[0]: line for own in (*others, first) for line in own if line[:3] == "@RG"
    }
    lines = [*(line for line in first if line[:1] == "@" and line[:3] != "@RG"), *sorted(groups.values())]
    (qc / "header.txt").write_text("".join(f"{line}\n" for line in lines))
    run(
        ["samtools", "cat", "-h", qc / "header.txt", *lanes],
        ["samtools", "fixmate", "-m", "-u", "-", "-"],
        ["samtools", "sort", "-u", "-@", threads - 1, "-T", qc / "sorting", "-"],
        ["samtools", "markdup", "-c", "-@", threads - 1, *extra, "-", bam],
    )
    (qc / "header.txt").unlink()
    run(["samtools", "index", "-c", bam, bam_index])  # BAI cannot index chromosomes over 512 Mb
    run(["samtools", "flagstat", bam], output=qc / f"{bam.stem}.flagstat")
