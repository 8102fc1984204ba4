"""The filters of `curate`. Each takes RNAs from a pool, and notes why."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from stemloop.datasets.homology_tools import blast_matches, cd_hit_representatives
from stemloop.datasets.settings import QualityLimits
from stemloop.datasets.similarity import nearest_neighbours
from stemloop.formats.records import Record

STEPS = ("unreadable", "length", "ambiguous bases", "duplicate", "redundant", "holdout", "sampling", "leak")


@dataclass(frozen=True)
class Dropped:
    id: str
    step: str
    reason: str
    length: int


def quality_fault(record: Record, options: QualityLimits) -> Dropped | None:
    length = len(record.sequence)
    if record.fault:
        return Dropped(record.id, "unreadable", record.fault, length)
    if not options.min_length <= length <= options.max_length:
        return Dropped(
            record.id, "length", f"its length is outside {options.min_length} to {options.max_length}", length
        )
    ambiguous = length - sum(map(record.sequence.count, "ACGU"))
    if ambiguous > options.max_ambiguous * length:
        return Dropped(record.id, "ambiguous bases", f"it has {ambiguous} bases that are not A, C, G or U", length)
    return None


@dataclass
class Pool:
    records: list[Record] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    leaders: dict[str, str] = field(default_factory=dict)  # by id: the id of its CD-HIT representative

    @property
    def sequences(self) -> list[str]:
        return [record.sequence for record in self.records]

    def drop(self, step: str, reasons: Mapping[int, str]) -> None:
        self.dropped += [
            Dropped(self.records[k].id, step, reasons[k], len(self.records[k].sequence)) for k in sorted(reasons)
        ]
        self.records = [record for number, record in enumerate(self.records) if number not in reasons]

    def add(self, records: Iterable[Record], options: QualityLimits) -> None:
        for record in records:
            if fault := quality_fault(record, options):
                self.dropped.append(fault)
            else:
                self.records.append(record)

    def drop_duplicates(self) -> None:
        """The copy kept is the first with the fullest kind of label, and takes a family from another if it has none."""
        kept: dict[str, Record] = {}
        for record in sorted(self.records, key=lambda record: (record.structure is None, record.style == "core")):
            first = kept.setdefault(record.sequence, record)
            first.family = first.family or record.family
        copies = [
            (k, kept[record.sequence]) for k, record in enumerate(self.records) if kept[record.sequence] is not record
        ]
        self.drop("duplicate", {number: f"the same sequence as {first.id}" for number, first in copies})

    def cluster(self, identity: float, keep_all: bool, scratch: Path, threads: int) -> None:
        leaders = [self.records[k].id for k in cd_hit_representatives(self.sequences, identity, scratch, threads)]
        self.leaders = {record.id: leader for record, leader in zip(self.records, leaders, strict=True)}
        if not keep_all:
            members = [k for k, leader in enumerate(leaders) if leader != self.records[k].id]
            self.drop("redundant", {k: f"in the CD-HIT cluster of {leaders[k]}" for k in members})

    def avoid(self, holdout: Sequence[Record], identity: float, scratch: Path, threads: int) -> None:
        held = [record.sequence for record in holdout]
        matches = blast_matches(self.sequences, held, identity, scratch, threads)
        self.drop("holdout", {k: f"BLASTN matches the holdout's {holdout[other].id}" for k, other in matches.items()})
        nearest, identities = nearest_neighbours(self.sequences, held, threads)
        close = np.flatnonzero(identities >= identity).tolist()
        self.drop(
            "holdout", {k: f"{identities[k]:.0%} identical to the holdout's {holdout[nearest[k]].id}" for k in close}
        )

    def sample(self, share: float, rng: np.random.Generator) -> None:
        left_out = rng.permutation(len(self.records))[max(round(share * len(self.records)), 1) :]
        self.drop("sampling", dict.fromkeys(left_out.tolist(), "not drawn"))

    def cluster_links(self) -> np.ndarray:
        """[2, link]: each RNA with the first left of its CD-HIT cluster."""
        first: dict[str, int] = {}
        others = [first.setdefault(self.leaders[record.id], number) for number, record in enumerate(self.records)]
        return np.array([range(len(others)), others])
