"""What a job asks a cluster for."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

_LONGEST_FIRST_TRY = 24 * 60  # minutes; many partitions allow no more


def megabytes(inputs: Iterable[str]) -> float:
    """The size of the files, and of those in the folders. What does not exist yet counts nothing."""
    paths = (part for path in map(Path, inputs) for part in (path.rglob("*") if path.is_dir() else [path]))
    return sum(path.stat().st_size for path in paths if path.is_file()) / 1e6


def growing(base: float, per_mb: float, most: float = _LONGEST_FIRST_TRY) -> Callable[..., int]:
    return lambda wildcards, input, attempt: attempt * round(min(base + (per_mb and per_mb * megabytes(input)), most))


def needs(*, mem_mb: int, minutes: int, mem_per_mb: float = 0, minutes_per_mb: float = 0) -> dict[str, Any]:
    """A rule's memory and time: a base, plus so much for each MB of input, and that again with each retry."""
    return {
        "mem_mb": growing(mem_mb, mem_per_mb, float("inf")),
        "runtime": growing(minutes, minutes_per_mb),
    }


def training_minutes(steps: int) -> int:
    """Two seconds a step is several times what the presets need. A run that is cut off resumes on retry."""
    return 30 + steps // 30
