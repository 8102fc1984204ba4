"""Trimming reads, and the outside programs' reports on their quality."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from stemloop.jobs.bias.tools import lane_files, qc_folder
from stemloop.runtime.programs import run

_SHORTEST_READ = 20


def _fresh_lane(folder: Path, like: Path) -> list[Path]:
    folder.mkdir(parents=True)
    return [folder / f"R{mate}.fastq.gz" for mate in range(1, len(lane_files(like)) + 1)]


def fastqc(lane: Path, qc: Path, extra: Sequence[str], threads: int) -> None:
    qc_folder(qc, "fastqc", "--version")
    # FastQC names a report after its file, and MultiQC would take every R1 for one sample.
    links = [qc / f"{lane.name}_{file.name}" for file in lane_files(lane)]
    for link, file in zip(links, lane_files(lane), strict=True):
        link.symlink_to(file.resolve())
    run(["fastqc", "--quiet", "--threads", threads, "--outdir", qc, *extra, *links])
    for link in links:
        link.unlink()


def cutadapt(lane: Path, trimmed: Path, qc: Path, adapters: Sequence[str], extra: Sequence[str], threads: int) -> None:
    qc_folder(qc, "cutadapt", "--version")
    outputs = _fresh_lane(trimmed, lane)
    options: list[object] = ["--cores", threads, "--minimum-length", _SHORTEST_READ, "--compression-level", 1]
    for (adapter_option, output_option), output in zip((("-a", "-o"), ("-A", "-p")), outputs, strict=False):
        options += [*(word for adapter in adapters for word in (adapter_option, adapter)), output_option, output]
    run(["cutadapt", *options, *extra, *lane_files(lane)], output=qc / f"{lane.name}.cutadapt.txt")


def trimmomatic(
    lane: Path,
    trimmed: Path,
    qc: Path,
    adapters: Sequence[str],
    steps: Sequence[str],
    extra: Sequence[str],
    threads: int,
) -> None:
    outputs = _fresh_lane(trimmed, lane)
    mode = "PE" if len(outputs) == 2 else "SE"
    program = (
        [f"Trimmomatic{mode}"] if shutil.which(f"Trimmomatic{mode}") else ["trimmomatic", mode]
    )  # Debian, bioconda
    qc_folder(qc, program[0], "-version")
    (qc / "adapters.fa").write_text("".join(f">adapter{k}\n{adapter}\n" for k, adapter in enumerate(adapters)))
    # A match scores 0.6 a base, so a threshold of 7 finds a whole adapter of 13 bases.
    clipping = [f"ILLUMINACLIP:{qc / 'adapters.fa'}:2:30:7"] if adapters else []
    if mode == "PE":
        outputs = [outputs[0], trimmed / "orphans1.fastq.gz", outputs[1], trimmed / "orphans2.fastq.gz"]
    arguments = [
        "-threads",
        threads,
        *(() if "-phred64" in extra else ("-phred33",)),
        *extra,
        *lane_files(lane),
        *outputs,
        *clipping,
        *steps,
        f"MINLEN:{_SHORTEST_READ}",
    ]
    (qc / f"{lane.name}.trimmomatic.txt").write_text(run([*program, *arguments]))


def rseqc(bam: Path, reference: Path, qc: Path, extra: Sequence[str]) -> None:
    qc_folder(qc, "RSeQC")
    for script, options in (("infer_experiment", extra), ("read_distribution", ())):
        run(
            [f"{script}.py", "-i", bam, "-r", reference / "genes.bed", *options], output=qc / f"{bam.stem}.{script}.txt"
        )


def multiqc(folders: Sequence[Path], report: Path, qc: Path, extra: Sequence[str]) -> None:
    qc_folder(qc, "multiqc")
    # Cutadapt's and Trimmomatic's logs name their input, which is R1 in every lane.
    names = ["--cl-config", "use_filename_as_sample_name: [cutadapt, trimmomatic]"]
    offline = ["--no-version-check", "--no-megaqc-upload", "--no-ai"]
    output = ["--force", "--no-data-dir", "--outdir", report.parent, "--filename", report.name]
    run(["multiqc", *names, *offline, *output, *extra, *folders])
