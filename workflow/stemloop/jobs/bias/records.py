"""What the steps of `bias` hand on about a sample."""

from typing import Any, NamedTuple

from stemloop.bias.coverage import TargetCoverage
from stemloop.bias.library import SequencingLibrary


class SampleCoverage(NamedTuple):
    by_target: list[TargetCoverage]
    facts: dict[str, Any]  # the sample's row of libraries.tsv
    library: SequencingLibrary | None  # without its reads; None for a pool of spike-ins
