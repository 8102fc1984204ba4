"""`bias`, as the runtime sees it: which files each rule takes, given the options and the sample sheet."""

import shlex
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from stemloop.formats.sample_sheet import Sample, read_sample_sheet
from stemloop.formats.tables import read_result_rows
from stemloop.jobs.bias.aligning import hisat2_index_files
from stemloop.jobs.bias.files import FOLDERS, PROJECT
from stemloop.jobs.bias.options import BiasOptions
from stemloop.runtime.errors import InputError
from stemloop.runtime.files import Folders
from stemloop.runtime.job import Job, counted
from stemloop.runtime.plan import without_braces

WORK = FOLDERS.work
_MOST_NAMED = 5
_SHARD_BYTES, _MOST_SHARDS = 10_000_000, 32  # of the annotation or the transcripts, as given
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
    "salmon": "salmon",
}


def _check_reference(options: BiasOptions) -> None:
    given = [key for key in ("genome", "annotation", "transcripts", "spike_in") if getattr(options, key)]
    if given not in (["genome", "annotation"], ["transcripts"], ["spike_in"]):
        has = " and ".join(given) or "none of them"
        raise InputError(f"bias needs genome with annotation, or transcripts, or spike_in; it has {has}")


def _index_files(options: BiasOptions) -> list[str]:
    """Those of the user's own index for the aligner."""
    if not options.index:
        return []
    index = Path(options.index).expanduser()
    files = [*index.glob("SA")] if options.aligner == "star" else hisat2_index_files(index)
    if len(files) != 1:
        raise InputError(f"bias.index: {index} has {len(files) or 'no'} indexes of {options.aligner}; it needs one")
    return without_braces([str(files[0])])


def _words(program: str, text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise InputError(f"bias.extra.{program}: {str(error).lower()}") from None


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
        if options.umi and self.bam_lanes:
            raise InputError("bias.umi works on FASTQ; remove the BAM files' copies first, and leave the key out")
        if options.umi and options.umi != ["name"] and ("name" in options.umi or "N" not in "".join(options.umi)):
            raise InputError("bias.umi must be `name`, or patterns with an N for each base of the UMI")
        self.first_sample = next(iter(self.samples))  # it chooses the targets, so that further samples change none
        self.quantified = [] if options.spike_in else [*self.samples]
        self.own_index = _index_files(options) if self.aligns else []
        self._extra = {program: _words(program, text) for program, text in options.extra.items()}
        source = Path(options.annotation or options.transcripts or options.samples)
        self.shards = min(source.stat().st_size // _SHARD_BYTES + 1, _MOST_SHARDS)

    def extra(self, program: str) -> Callable[[object], list[str]]:
        """As a function, or Snakemake would read braces in it as wildcards."""
        return lambda wildcards: self._extra.get(program, [])

    def design(self) -> dict[str, list[str]]:
        names = {"sample": "name", "condition": "condition", "batch": "batch"}
        columns = {column: [getattr(own, name) for own in self.samples.values()] for column, name in names.items()}
        return columns | {"quant": [f"{FOLDERS.results}/quant/{folder}/quant.sf" for folder in self.samples]}

    def earlier_lanes(self, lane: str) -> list[str]:
        lanes = self.lanes(self.sample_of[lane].folder)
        return lanes[: lanes.index(lane)]

    def lanes(self, folder: str, *, fastq_only: bool = False) -> list[str]:
        return [lane for lane in self._lanes[folder] if not fastq_only or lane in self.fastq_lanes]

    def reads_before(self, step: str) -> str:
        """The pattern of a lane's reads as they enter `cutadapt` or `trimmomatic`, or leave all trimming."""
        steps = ["trimmomatic", "cutadapt", "umi"]
        earlier = steps[steps.index(step) + 1 :] if step in steps else steps
        return f"{WORK}/{next((name for name in earlier if getattr(self.options, name)), 'raw')}/{{lane}}"

    def trimmed_lanes(self, folder: str) -> list[str]:
        """Every lane of a sample as FASTQ."""
        patterns = {True: self.reads_before("counting"), False: f"{WORK}/extracted/{{lane}}"}
        return [patterns[lane in self.fastq_lanes].format(lane=lane) for lane in self.lanes(folder)]

    def lane_bams(self, folder: str) -> list[str]:
        return [
            f"{WORK}/{'aligned' if lane in self.fastq_lanes else 'collated'}/{lane}.bam" for lane in self.lanes(folder)
        ]

    def summary_of(self, folder: str) -> list[str]:
        return [f"{WORK}/summaries/{folder}.json"] * (folder in self.with_bam)

    def _counts_bam(self, folder: str) -> bool:
        return bool(self.samples[folder].bams) or (self.aligns and self.options.count_from == "bam")

    def counted_bam(self, folder: str) -> list[str] | str:
        return f"{FOLDERS.results}/alignments/{folder}.bam" if self._counts_bam(folder) else []

    def counted_lanes(self, folder: str) -> list[str]:
        return [] if self._counts_bam(folder) else self.trimmed_lanes(folder)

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

    def version_folders(self) -> list[str]:
        """Those in which a step has noted its program's version."""
        others = [*(f"salmon/{folder}" for folder in self.quantified), *["multiqc"] * self.wants_multiqc()]
        return self.qc_folders() + [f"{WORK}/qc/{name}" for name in others]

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
        steps.update(["multiqc"] * self.wants_multiqc(), ["salmon"] * bool(self.quantified))
        return [_PROGRAMS[self.options.aligner if step == "align" else step] for step in steps]

    def finding(self) -> str:
        biased = {row["sample"]: None for row in read_result_rows(PROJECT.verdicts) if row["verdict"] == "biased"}
        named = f" ({', '.join(biased)})" if 0 < len(biased) <= _MOST_NAMED else ""
        return f"Found bias in {len(biased)} of {counted(len(self.samples), 'sample')}{named}"


JOB = BiasJob
