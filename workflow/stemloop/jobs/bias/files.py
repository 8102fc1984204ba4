"""The files that `bias` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import Files, Folders

FOLDERS = Folders.of("bias")


@dataclass(frozen=True)
class StackedTables(Files):
    """Each sample has its own of these, which the run's tables stack."""

    tests: Path = Path("tests.tsv")
    verdicts: Path = Path("verdicts.tsv")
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


TABLES = BiasTables.within(FOLDERS.results)
MULTIQC = FOLDERS.results / "multiqc.html"
