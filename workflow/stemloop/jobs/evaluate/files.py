"""The files that `evaluate` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import Files


@dataclass(frozen=True)
class EvaluateTables(Files):
    per_rna: Path = Path("per_rna.tsv")
    references: Path = Path("references.tsv")
    summary: Path = Path("summary.tsv")
    comparisons: Path = Path("comparisons.tsv")
    groups: Path = Path("groups.tsv")
    densities: Path = Path("densities.tsv")
