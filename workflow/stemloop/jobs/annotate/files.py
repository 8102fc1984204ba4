"""The files that `annotate` writes."""

from dataclasses import dataclass
from pathlib import Path

from stemloop.runtime.files import Files, Folders

FOLDERS = Folders.of("annotate")
STRUCTURES = FOLDERS.results / "structures.tsv.gz"


@dataclass(frozen=True)
class AnnotateTables(Files):
    distributions: Path = Path("distributions.tsv")
    weight_search: Path = Path("weight_search.tsv")


TABLES = AnnotateTables.within(FOLDERS.results)


def shard_file(name: str) -> Path:
    """The validation RNAs pass through outside programs as one more shard."""
    return FOLDERS.work / ("valid.pickle" if name == "valid" else f"shards/{name}.pickle")
