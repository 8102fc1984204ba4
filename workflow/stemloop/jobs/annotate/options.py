"""The options of `annotate`. Its schema describes them, and holds their defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Member:
    source: str
    name: str | None
    weight: float


@dataclass(frozen=True)
class AnnotateOptions:
    inputs: list[str]
    members: list[Member]
    gamma: float
    valid: list[str]
    bpfold_checkpoints: str | None
    shard_bases: int
    seed: int
