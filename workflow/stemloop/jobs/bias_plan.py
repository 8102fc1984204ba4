"""Which files each rule of `bias` takes, given the config and the sample sheet."""

from pathlib import Path

from stemloop.config import Config
from stemloop.errors import InputError
from stemloop.formats.sample_sheet import Sample, read_sample_sheet
from stemloop.plan import without_braces

WORK = "results/work/bias"


def _check_reference(options: Config) -> None:
    given = [key for key in ("genome", "annotation", "transcripts", "spike_in") if options[key]]
    if given not in (["genome", "annotation"], ["transcripts"], ["spike_in"]):
        has = " and ".join(given) or "none of them"
        raise InputError(f"bias needs genome with annotation, or transcripts, or spike_in; it has {has}")


class BiasPlan:
    """Samples go by their folder's name, and lanes by that with a number."""

    def __init__(self, options: Config) -> None:
        _check_reference(options)
        self.options = options
        self.samples = {sample.folder: sample for sample in read_sample_sheet(Path(options["samples"]))}
        self.aligns = options["aligner"] != "none" and not options["spike_in"]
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
            if sample.bams and (options["spike_in"] or (sample.lanes and not self.aligns)):
                raise InputError(f"sample {sample.name!r}: a run that aligns nothing needs this sample as FASTQ alone")
        self.with_bam = [folder for folder, sample in self.samples.items() if self.aligns or sample.bams]
        if not (self.with_bam or options["targets"] or options["spike_in"]):
            raise InputError("bias.targets must name the genes to study when aligner is none")

    def lanes(self, folder: str, *, fastq_only: bool = False) -> list[str]:
        return [lane for lane in self._lanes[folder] if not fastq_only or lane in self.fastq_lanes]

    def reads_before(self, step: str) -> str:
        """The pattern of a lane's reads as they enter `trimmomatic`, or leave all trimming."""
        earlier = ["cutadapt"] if step == "trimmomatic" else ["trimmomatic", "cutadapt"]
        return f"{WORK}/{next((name for name in earlier if self.options[name]), 'raw')}/{{lane}}"

    def lane_bams(self, folder: str) -> list[str]:
        return [
            f"{WORK}/{'aligned' if lane in self.fastq_lanes else 'collated'}/{lane}.bam" for lane in self.lanes(folder)
        ]

    def counted_reads(self, folder: str) -> dict[str, str | list[str]]:
        if self.samples[folder].bams or (self.aligns and self.options["count_from"] == "bam"):
            return {"bam": f"results/bias/alignments/{folder}.bam"}
        return {"lanes": [self.reads_before("counting").format(lane=lane) for lane in self.lanes(folder)]}

    def qc_folders(self) -> list[str]:
        on_lanes = [step for step in ("fastqc", "cutadapt", "trimmomatic") if self.options[step]] + [
            "align"
        ] * self.aligns
        on_bams = ["samtools", *["rseqc"] * (self.options["rseqc"] and bool(self.options["genome"]))]
        folders = [f"{step}/{lane}" for step in on_lanes for lane in self.fastq_lanes]
        return [
            f"{WORK}/qc/{name}"
            for name in folders + [f"{step}/{folder}" for step in on_bams for folder in self.with_bam]
        ]

    def wants_multiqc(self) -> bool:
        return bool(self.options["multiqc"] and self.qc_folders())
