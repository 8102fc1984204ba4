"""`bias`, as the runtime sees it: which files each rule takes, given the options and the sample sheet."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from stemloop.formats.sample_sheet import Sample, read_sample_sheet
from stemloop.formats.tables import read_result_rows
from stemloop.jobs.bias.files import FOLDERS, TABLES
from stemloop.jobs.bias.options import BiasOptions
from stemloop.runtime.errors import InputError
from stemloop.runtime.files import Folders
from stemloop.runtime.job import Job, counted
from stemloop.runtime.plan import without_braces

WORK = FOLDERS.work
_MOST_NAMED = 5
# By the step that runs each.
_PROGRAMS = {
    "fastqc": "fastqc",
    "cutadapt": "cutadapt",
    "trimmomatic": "TrimmomaticPE|trimmomatic",
    "hisat2": "hisat2",
    "star": "STAR",
    "samtools": "samtools",
    "rseqc": "infer_experiment.py",
    "multiqc": "multiqc",
}


def _check_reference(options: BiasOptions) -> None:
    given = [key for key in ("genome", "annotation", "transcripts", "spike_in") if getattr(options, key)]
    if given not in (["genome", "annotation"], ["transcripts"], ["spike_in"]):
        has = " and ".join(given) or "none of them"
        raise InputError(f"bias needs genome with annotation, or transcripts, or spike_in; it has {has}")


class BiasJob(Job[BiasOptions]):
    """Samples go by their folder's name, and lanes by that with a number."""

    options_type = BiasOptions
    programs = tuple(_PROGRAMS.values())
    main_inputs = ("genome", "transcripts", "spike_in")

    def __init__(self, options: BiasOptions, folders: Folders) -> None:
        super().__init__(options, folders)
        _check_reference(options)
        self.samples = {sample.folder: sample for sample in read_sample_sheet(Path(options.samples))}
        self.aligns = options.aligner != "none" and not options.spike_in
        self.fastq_lanes: dict[str, list[str]] = {}
        self.bam_lanes: dict[str, str] = {}
        self.sample_of: dict[str, Sample] = dict(self.samples)
        self._lanes: dict[str, list[str]] = {}
        for folder, sample in self.samples.items():
            lanes = self._lanes[folder] = [f"{folder}+{k + 1}" for k in range(len(sample.lanes) + len(sample.bams))]
            self.fastq_lanes |= zip(lanes, sample.lanes, strict=False)
            self.bam_lanes |= zip(lanes[len(sample.lanes) :], sample.bams, strict=True)
            without_braces([*(file for lane in sample.lanes for file in lane), *sample.bams])
            self.sample_of |= dict.fromkeys(lanes, sample)
            if sample.bams and (options.spike_in or (sample.lanes and not self.aligns)):
                raise InputError(f"sample {sample.name!r}: a run that aligns nothing needs this sample as FASTQ alone")
        self.with_bam = [folder for folder, sample in self.samples.items() if self.aligns or sample.bams]
        if not (self.with_bam or options.targets or options.spike_in):
            raise InputError("bias.targets must name the genes to study when aligner is none")

    def lanes(self, folder: str, *, fastq_only: bool = False) -> list[str]:
        return [lane for lane in self._lanes[folder] if not fastq_only or lane in self.fastq_lanes]

    def reads_before(self, step: str) -> str:
        """The pattern of a lane's reads as they enter `trimmomatic`, or leave all trimming."""
        earlier = ["cutadapt"] if step == "trimmomatic" else ["trimmomatic", "cutadapt"]
        return f"{WORK}/{next((name for name in earlier if getattr(self.options, name)), 'raw')}/{{lane}}"

    def lane_bams(self, folder: str) -> list[str]:
        return [
            f"{WORK}/{'aligned' if lane in self.fastq_lanes else 'collated'}/{lane}.bam" for lane in self.lanes(folder)
        ]

    def _counts_bam(self, folder: str) -> bool:
        return bool(self.samples[folder].bams) or (self.aligns and self.options.count_from == "bam")

    def counted_bam(self, folder: str) -> list[str] | str:
        return f"{FOLDERS.results}/alignments/{folder}.bam" if self._counts_bam(folder) else []

    def counted_lanes(self, folder: str) -> list[str]:
        lanes = [] if self._counts_bam(folder) else self.lanes(folder)
        return [self.reads_before("counting").format(lane=lane) for lane in lanes]

    def qc_folders(self) -> list[str]:
        on_lanes = [step for step in ("fastqc", "cutadapt", "trimmomatic") if getattr(self.options, step)] + [
            "align"
        ] * self.aligns
        on_bams = ["samtools", *["rseqc"] * (self.options.rseqc and bool(self.options.genome))]
        folders = [f"{step}/{lane}" for step in on_lanes for lane in self.fastq_lanes]
        return [
            f"{WORK}/qc/{name}"
            for name in folders + [f"{step}/{folder}" for step in on_bams for folder in self.with_bam]
        ]

    def wants_multiqc(self) -> bool:
        return bool(self.options.multiqc and self.qc_folders())

    def sample_name(self, wildcards: Sequence[str]) -> str:
        """The name as typed of the sample that a rule's one wildcard, a folder or a lane, belongs to."""
        return self.sample_of[wildcards[0]].name

    def aligner_memory(self, wildcards: object, input: Any, attempt: int) -> int:
        """In MB. STAR needs about ten bytes for each base of the genome, and HISAT2 three."""
        genome = Path(input.reference, "genome.fa")
        megabases = genome.stat().st_size // 10**6 if genome.exists() else 3200
        return attempt * (2000 + megabases * (12 if self.options.aligner == "star" else 3))

    def needed_programs(self) -> Collection[str]:
        steps = {Path(folder).parent.name for folder in self.qc_folders()}
        steps.update(["multiqc"] * self.wants_multiqc())
        return [_PROGRAMS[self.options.aligner if step == "align" else step] for step in steps]

    def finding(self) -> str:
        biased = {row["sample"]: None for row in read_result_rows(TABLES.verdicts) if row["verdict"] == "biased"}
        named = f" ({', '.join(biased)})" if 0 < len(biased) <= _MOST_NAMED else ""
        return f"Found bias in {len(biased)} of {counted(len(self.samples), 'sample')}{named}"


JOB = BiasJob
