"""The files that `bias` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import Files, Folders

FOLDERS = Folders.of("bias")


@dataclass(frozen=True)
class StackedTables(Files):
    """Each sample has its own of these, which the run's tables stack."""

    tests: Path = Path("tests.tsv")
    regions: Path = Path("regions.tsv")
    classes: Path = Path("classes.tsv")
    gaussian_fits: Path = Path("gaussian_fits.tsv")
    cluster_fits: Path = Path("cluster_fits.tsv")
    priming: Path = Path("priming.tsv")
    fragment_lengths: Path = Path("fragment_lengths.tsv")


@dataclass(frozen=True)
class BiasTables(StackedTables):
    libraries: Path = Path("libraries.tsv")
    correlations: Path = Path("correlations.tsv")
    targets: Path = Path("targets.tsv")
    explained: Path = Path("explained.tsv")


@dataclass(frozen=True)
class ProjectTables(Files):
    """What is said of the samples together."""

    verdicts: Path = Path("verdicts.tsv")
    curves: Path = Path("curves.tsv")
    gene_body: Path = Path("gene_body.tsv")
    samples: Path = Path("sample_summary.tsv")
    confounding: Path = Path("confounding.tsv")
    corrections: Path = Path("corrections.tsv")


@dataclass(frozen=True)
class Matrices(Files):
    gene_counts: Path = Path("gene_counts.tsv")
    gene_tpm: Path = Path("gene_tpm.tsv")
    gene_lengths: Path = Path("gene_lengths.tsv")
    transcript_counts: Path = Path("transcript_counts.tsv")
    transcript_tpm: Path = Path("transcript_tpm.tsv")
    transcript_lengths: Path = Path("transcript_lengths.tsv")
    tx2gene: Path = Path("tx2gene.tsv")


TABLES = BiasTables.within(FOLDERS.results)
PROJECT = ProjectTables.within(FOLDERS.results)
MATRICES = Matrices.within(FOLDERS.results / "matrices")
MULTIQC = FOLDERS.results / "multiqc.html"
