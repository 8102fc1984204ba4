"""The options of `fold`. Its schema describes them, and holds their defaults."""

from dataclasses import dataclass

from stemloop.predictors.settings import FoldSettings


@dataclass(frozen=True)
class FoldInputs:
    inputs: list[str]
    reactivities: list[str]
    constraints: list[str]


@dataclass(frozen=True)
class ShardOptions(FoldSettings):
    min_probability: float


@dataclass(frozen=True)
class FoldOptions(ShardOptions, FoldInputs):
    export: list[str]
    report: bool
    shard_bases: int
    threads: int
