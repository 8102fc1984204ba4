"""Setting labelled RNAs aside."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from stemloop.formats.records import Record
from stemloop.runtime.errors import InputError
from stemloop.tasks.problem import Problem


def set_aside(
    records: Sequence[Record], problem: Problem, share: float, seed: int
) -> tuple[list[Record], list[Record]]:
    """The rest, which holds every class, and that share of each class. Copies of a sequence stay together."""
    copies = defaultdict(list)
    strata = defaultdict(list)
    for record in records:
        copies[record.sequence].append(record)
    for sequence, group in copies.items():
        strata[frozenset(problem.targets(group).tolist() if problem.classes else ())].append(sequence)
    rng = np.random.default_rng(seed)
    aside = set()
    for sequences in strata.values():
        count = min(max(round(share * len(sequences)), len(sequences) > 2), len(sequences) - 1)
        aside |= {sequences[k] for k in rng.permutation(len(sequences))[:count]}
    if not aside:
        raise InputError(f"{len(copies)} different sequences are too few to set some aside")
    return [rna for rna in records if rna.sequence not in aside], [rna for rna in records if rna.sequence in aside]
