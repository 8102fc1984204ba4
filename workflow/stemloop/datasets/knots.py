"""Pseudoknots cut out of longer RNAs. Few short ones are known on their own, yet users bring many."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from stemloop.formats.dotbracket import UNPAIRED, restrict
from stemloop.formats.records import Record
from stemloop.structure.metrics import crossing_pairs

_LONGEST = 130  # bases, without the flanks
_FEWEST_CROSSING_BASES = 12  # in the pairs that cross
_LEAST_PAIRED = 0.4  # share of the stretch's bases
_LONGEST_FLANK = 6  # bases on each side


def knot_domains(record: Record, rng: np.random.Generator) -> Iterator[Record]:
    """Each short stretch that crossing pairs tie together, with a few flanking bases. Its labels count as complete."""
    assert record.structure is not None
    crossing = crossing_pairs(record.structure)
    places = np.arange(len(record.sequence))
    stop = 0
    for start in np.flatnonzero(crossing > places).tolist():
        if start < stop:
            continue
        stop = start + 1
        while (reached := int(crossing[start:stop].max()) + 1) > stop:
            stop = reached
        before, after = rng.integers(_LONGEST_FLANK + 1, size=2)
        kept = slice(max(start - before, 0), stop + after)
        if (
            stop - start <= _LONGEST
            and np.sum(crossing[start:stop] != UNPAIRED) >= _FEWEST_CROSSING_BASES
            and np.mean(record.structure[start:stop] != UNPAIRED) >= _LEAST_PAIRED
        ):
            structure = restrict(record.structure, (kept.start <= places) & (places < kept.stop))
            name = f"{record.id}/{start + 1}-{stop}"
            yield replace(record, id=name, sequence=record.sequence[kept], structure=structure, style="complete")
