"""What the steps of `bias` hand on about a sample."""

from typing import Any, NamedTuple

import pandas as pd

from stemloop.bias.coverage import TargetCoverage
from stemloop.bias.features import Floats
from stemloop.bias.fragment_model import FragmentModel
from stemloop.bias.library import SequencingLibrary


class SampleCoverage(NamedTuple):
    by_target: list[TargetCoverage]
    facts: dict[str, Any]  # the sample's row of libraries.tsv
    library: SequencingLibrary | None  # without its reads; None for a pool of spike-ins


class SampleAbundance(NamedTuple):
    """The arrays are [transcript]."""

    model: FragmentModel
    effects: pd.DataFrame  # what each gene says of each cause
    gene_body: Floats
    reads: Floats
    effective_lengths: Floats
    tpm: Floats
    salmon_tpm: Floats
