"""The settings of curation. The config reference describes each field."""

from dataclasses import dataclass


@dataclass(frozen=True)
class QualityLimits:
    min_length: int
    max_length: int
    max_ambiguous: float
