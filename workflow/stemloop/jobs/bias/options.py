"""The options of `bias`. Its schema describes them, and holds their defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PanelOptions:
    spike_in: str | None
    targets: list[str]
    target_count: int
    model_genes: int
    k: int


@dataclass(frozen=True)
class CountingOptions:
    overlap_once: bool
    primary_only: bool
    keep_duplicates: bool
    keep_multimappers: bool
    fragment_length: int


@dataclass(frozen=True)
class ClusteringOptions:
    clusters: int | None
    latent_dimensions: int
    vae_schedule: str
    baselines: bool
    umap: bool
    seed: int


@dataclass(frozen=True)
class VerdictOptions:
    min_fragments: int
    fdr: float
    seed: int


@dataclass(frozen=True)
class PlacingOptions:
    k: int
    fragment_length: int
    seed: int


@dataclass(frozen=True)
class ReadOptions:
    samples: str
    genome: str | None
    annotation: str | None
    transcripts: str | None
    fastqc: bool
    cutadapt: bool
    trimmomatic: bool
    rseqc: bool
    multiqc: bool
    adapters: list[str]
    trimmomatic_steps: list[str]
    aligner: str
    min_aligned: float
    count_from: str
    umi: list[str]
    index: str | None
    salmon_index: str | None
    extra: dict[str, str]


@dataclass(frozen=True)
class BiasOptions(VerdictOptions, ClusteringOptions, CountingOptions, PanelOptions, PlacingOptions, ReadOptions):
    clustering: bool
    networks: int
