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
class ChangeOptions(FoldSettings):
    variants: list[str]
    variant_tables: list[str]
    rank_variants: bool
    other_reactivities: list[str]

    @property
    def compares(self) -> bool:
        return bool(self.variants or self.variant_tables or self.other_reactivities)


@dataclass(frozen=True)
class FoldOptions(ShardOptions, ChangeOptions, FoldInputs):
    export: list[str]
    report: bool
    shard_bases: int
    threads: int
