"""How long a scan takes, and how much one job may take on."""

from stemloop.jobs.scan.options import ScanOptions
from stemloop.runtime.errors import InputError

# Seconds on one core: to search a base of one strand, and to fold a window of the usual length.
SEARCH_SECONDS, _FOLD_SECONDS = 15e-6, 0.3e-3
_USUAL_WINDOW = 120
_FOLD_GROWTH = 2.3  # at these lengths, interior loops (quadratic) still cost more than multiloops (cubic)
_DAY = 24 * 3600


def shuffle_seconds(options: ScanOptions) -> float:
    """For a base of one strand, on one core."""
    fold = _FOLD_SECONDS * (options.window / _USUAL_WINDOW) ** _FOLD_GROWTH
    return (options.shuffles + 1) * fold / options.step if options.structured else 0.0


def bases_in_a_day(options: ScanOptions) -> int:
    seconds = len(options.strands) * (SEARCH_SECONDS + shuffle_seconds(options))
    return int(float(f"{_DAY * options.threads / seconds:.2g}"))


def check_bases(bases: int, most: int | None) -> None:
    if most is not None and bases > most:
        raise InputError(
            f"the input has over {most:,} bases, the limit for one job with these options and cores (about a day's "
            "work); scan less, or run the workflow, with a `shard_bases` below the limit"
        )


def minutes_per_mb(options: ScanOptions, seconds_a_base: float) -> float:
    """What to ask of a cluster: three times the usual, for slower machines."""
    return 3 * 1e6 * seconds_a_base * len(options.strands) / 60 / options.threads
