"""The options of `consensus`. Its schema describes them, and holds their defaults."""

from dataclasses import asdict, dataclass, replace

from stemloop.jobs.fold.options import FoldOptions
from stemloop.predictors.settings import FoldSettings
from stemloop.runtime.config import resolve_options
from stemloop.runtime.errors import InputError
from stemloop.runtime.options import part

_WHOLE = 5000  # the widest window, so that every member is folded in one piece


@dataclass(frozen=True)
class MemberOptions:
    """Those that `fold` has too."""

    style: str
    probe: str
    rescale_reactivities: bool
    model: str | None
    families: list[str]


@dataclass(frozen=True)
class SetOptions(MemberOptions):
    keep_alignment: bool
    search: list[str]
    evalue: float

    def __post_init__(self) -> None:
        if self.keep_alignment and self.search:
            raise InputError(
                "consensus: the relatives that `search` finds change the alignment, so leave out `keep_alignment`"
            )

    def folding(self) -> FoldSettings:
        defaults = part(FoldSettings, resolve_options("fold", FoldOptions, {"samples": 0, "window": _WHOLE}))
        return replace(defaults, **asdict(part(MemberOptions, self)))


@dataclass(frozen=True)
class InputOptions(SetOptions):
    inputs: list[str]
    reactivities: list[str]
    constraints: list[str]


@dataclass(frozen=True)
class ConsensusOptions(InputOptions):
    report: bool
    seed: int
    threads: int
