"""The outside programs between FASTQ and BAM. A lane is a folder that holds R1.*, and R2.* if it is paired."""

import json
import math
import shutil
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from stemloop.runtime.programs import program_version, run

_SHORTEST_READ = 20


def lane_files(lane: Path) -> list[Path]:
    return sorted(lane.glob("R[12].*"))


def _fresh_lane(folder: Path, like: Path) -> list[Path]:
    folder.mkdir(parents=True)
    return [folder / f"R{mate}.fastq.gz" for mate in range(1, len(lane_files(like)) + 1)]


def _qc_folder(qc: Path, *version_command: str) -> None:
    """Each step notes its program's version itself, since under conda no later step can ask."""
    qc.mkdir(parents=True)
    name = version_command[0]
    number = version(name) if len(version_command) == 1 else program_version(version_command)
    (qc / "versions.json").write_text(json.dumps({name: number}))


def fastqc(lane: Path, qc: Path, threads: int) -> None:
    _qc_folder(qc, "fastqc", "--version")
    # FastQC names a report after its file, and MultiQC would take every R1 for one sample.
    links = [qc / f"{lane.name}_{file.name}" for file in lane_files(lane)]
    for link, file in zip(links, lane_files(lane), strict=True):
        link.symlink_to(file.resolve())
    run(["fastqc", "--quiet", "--threads", threads, "--outdir", qc, *links])
    for link in links:
        link.unlink()


def cutadapt(lane: Path, trimmed: Path, qc: Path, adapters: Sequence[str], threads: int) -> None:
    _qc_folder(qc, "cutadapt", "--version")
    outputs = _fresh_lane(trimmed, lane)
    options: list[object] = ["--cores", threads, "--minimum-length", _SHORTEST_READ, "--compression-level", 1]
    for (adapter_option, output_option), output in zip((("-a", "-o"), ("-A", "-p")), outputs, strict=False):
        options += [*(word for adapter in adapters for word in (adapter_option, adapter)), output_option, output]
    run(["cutadapt", *options, *lane_files(lane)], output=qc / f"{lane.name}.cutadapt.txt")


def trimmomatic(
    lane: Path, trimmed: Path, qc: Path, adapters: Sequence[str], steps: Sequence[str], threads: int
) -> None:
    outputs = _fresh_lane(trimmed, lane)
    mode = "PE" if len(outputs) == 2 else "SE"
    program = (
        [f"Trimmomatic{mode}"] if shutil.which(f"Trimmomatic{mode}") else ["trimmomatic", mode]
    )  # Debian, bioconda
    _qc_folder(qc, program[0], "-version")
    (qc / "adapters.fa").write_text("".join(f">adapter{k}\n{adapter}\n" for k, adapter in enumerate(adapters)))
    # A match scores 0.6 a base, so a threshold of 7 finds a whole adapter of 13 bases.
    clipping = [f"ILLUMINACLIP:{qc / 'adapters.fa'}:2:30:7"] if adapters else []
    if mode == "PE":
        outputs = [outputs[0], trimmed / "orphans1.fastq.gz", outputs[1], trimmed / "orphans2.fastq.gz"]
    arguments = [
        "-threads",
        threads,
        "-phred33",
        *lane_files(lane),
        *outputs,
        *clipping,
        *steps,
        f"MINLEN:{_SHORTEST_READ}",
    ]
    (qc / f"{lane.name}.trimmomatic.txt").write_text(run([*program, *arguments]))


def build_aligner_index(reference: Path, aligner_index: Path, aligner: str, threads: int) -> None:
    aligner_index.mkdir(parents=True)
    genome = reference / "genome.fa"
    if aligner == "hisat2":
        run(["hisat2-build", "--quiet", "-p", threads, genome, aligner_index / "genome"])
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
            *("--genomeFastaFiles", genome, "--outFileNamePrefix", f"{aligner_index}/", *options),
        ]
    )


def _is_spliced(reference: Path) -> bool:
    return (reference / "splice_sites.txt").stat().st_size > 0


def align(lane: Path, reference: Path, aligner_index: Path, bam: Path, qc: Path, aligner: str, threads: int) -> None:
    """Align a lane. The BAM keeps mates together, and the reads that did not align."""
    files = lane_files(lane)
    _qc_folder(qc, "hisat2" if aligner == "hisat2" else "STAR", "--version")
    command: list[object]
    if aligner == "hisat2":
        # Sites learnt from the reads depend on which thread sees which read first.
        command = ["hisat2", "-p", threads, "--reorder", "--no-temp-splicesite", "-x", aligner_index / "genome"]
        command += ["--new-summary", "--summary-file", qc / f"{lane.name}.txt"]
        if _is_spliced(reference):
            command += ["--known-splicesite-infile", reference / "splice_sites.txt"]
        else:
            command += ["--no-spliced-alignment", "--maxins", 1000]
        command += ["-1", files[0], "-2", files[1]] if len(files) == 2 else ["-U", files[0]]
    else:
        command = [
            "STAR",
            "--runThreadN",
            threads,
            "--genomeDir",
            aligner_index,
            "--outFileNamePrefix",
            f"{qc / lane.name}.",
        ]
        command += ["--outStd", "SAM", "--outSAMunmapped", "Within", "--outFilterMultimapNmax", 100]
        command += ["--outSAMorder", "PairedKeepInputOrder", "--readFilesIn", *files]
        command += ["--readFilesCommand", "gzip", "-dc"] if files[0].suffix == ".gz" else []
        command += [] if _is_spliced(reference) else ["--alignIntronMax", 1, "--alignMatesGapMax", 1000]
    run(command, ["samtools", "view", "-1", "-o", bam, "-"])


def collate(source: Path, bam: Path, threads: int) -> None:
    """Bring the mates of a user's BAM together, as an aligner leaves them."""
    run(["samtools", "collate", "-@", threads - 1, "-o", bam, source.resolve(), bam.with_suffix(".part")])


def merge_lanes(lanes: Sequence[Path], bam: Path, bam_index: Path, qc: Path, threads: int) -> None:
    """One sorted and indexed BAM, with duplicates marked."""
    _qc_folder(qc, "samtools", "--version")
    run(
        ["samtools", "cat", *lanes],
        ["samtools", "fixmate", "-m", "-u", "-", "-"],
        ["samtools", "sort", "-u", "-@", threads - 1, "-T", qc / "sorting", "-"],
        ["samtools", "markdup", "-c", "-@", threads - 1, "-", bam],
    )
    run(["samtools", "index", "-c", bam, bam_index])  # BAI cannot index chromosomes over 512 Mb
    run(["samtools", "flagstat", bam], output=qc / f"{bam.stem}.flagstat")


def rseqc(bam: Path, reference: Path, qc: Path) -> None:
    _qc_folder(qc, "RSeQC")
    for script in ("infer_experiment", "read_distribution"):
        run([f"{script}.py", "-i", bam, "-r", reference / "genes.bed"], output=qc / f"{bam.stem}.{script}.txt")


def multiqc(folders: Sequence[Path], report: Path, qc: Path) -> None:
    _qc_folder(qc, "multiqc")
    # Cutadapt's and Trimmomatic's logs name their input, which is R1 in every lane.
    names = ["--cl-config", "use_filename_as_sample_name: [cutadapt, trimmomatic]"]
    offline = ["--no-version-check", "--no-megaqc-upload", "--no-ai"]
    output = ["--force", "--no-data-dir", "--outdir", report.parent, "--filename", report.name]
    run(["multiqc", *names, *offline, *output, *folders])
