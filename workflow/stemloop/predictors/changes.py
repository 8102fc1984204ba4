"""What a variant, or another set of reactivities, changes in an RNA's fold.

A change is measured on pair probabilities, since two predicted structures can differ by much where the ensemble hardly
moves. A long RNA is compared within a stretch around each variant, so the work grows only with the number of variants.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.dotbracket import UNPAIRED
from stemloop.formats.records import Record
from stemloop.formats.variants import INSERTED, Variant, substitutions
from stemloop.predictors.folded import Folded
from stemloop.predictors.many import fold_records, unchanged
from stemloop.predictors.settings import FoldSettings
from stemloop.runtime.errors import InputError
from stemloop.structure.helices import Helix, helices_only_in
from stemloop.structure.probabilities import PairProbabilities

OTHER_REACTIVITIES = "other reactivities"
MOST_VARIANTS = 300_000  # of one RNA, with the substitutions that rank them
_LONGEST_WHOLE = 400  # bases
_TILE = 100  # bases whose variants share a stretch, which has as many again on each side
_UNCHANGED = Variant("", ())


@dataclass(frozen=True)
class Change:
    """The arrays have a value for each base from `start` to `end` of the RNA, and NaN for a deleted one."""

    id: str
    variant: str
    change: float  # the pairs gained and lost, summed by probability
    rank: int | None  # 1 if no single substitution changes more
    ranked: int | None  # the substitutions that it was ranked among
    start: int  # of the stretch that was compared, from 1
    end: int
    energy: float
    energy_change: float
    helices_gained: list[Helix]  # in the RNA's own numbering; an inserted base has the number of the one before it
    helices_lost: list[Helix]
    sequence: str = field(repr=False)
    structure: str = field(repr=False)
    original_structure: str = field(repr=False)
    paired_before: NDArray[np.float64] = field(repr=False)
    paired_after: NDArray[np.float64] = field(repr=False)
    base_change: NDArray[np.float64] = field(repr=False)  # from 0 to 1, which is a wholly different partner


def _compared(name: str, variant: str, before: Folded, after: Folded, source: NDArray, start: int) -> Change:
    length, is_new = len(before.partners), source == INSERTED
    # Inserted bases take places beyond the RNA's own.
    place = np.where(is_new, length + np.cumsum(is_new) - 1, source).astype(np.int32)
    ends = place[after.pairs.i], place[after.pairs.j]
    moved = PairProbabilities(0, np.minimum(*ends), np.maximum(*ends), after.pairs.p)
    lost = replace(before.pairs, p=-before.pairs.p, crossing=None)
    difference = PairProbabilities.summed(length + int(is_new.sum()), [moved, lost])
    paired_after = np.full(length, np.nan)
    paired_after[source[~is_new]] = 1 - after.pairs.unpaired[~is_new]
    paired_before = 1 - before.pairs.unpaired
    base_change = (difference.sum_by_base(np.abs(difference.p))[:length] + np.abs(paired_after - paired_before)) / 2

    kept = np.full(length, UNPAIRED)
    kept[source[~is_new]] = np.append(source, UNPAIRED)[after.partners][~is_new]
    place_of = np.full(length + 1, UNPAIRED)
    place_of[source[~is_new]] = np.flatnonzero(~is_new)
    had = place_of[np.append(before.partners, UNPAIRED)[source]]
    number = np.maximum.accumulate(source) + 1 + start
    gained = [
        Helix(int(number[a - 1]), int(number[b - 1]), size) for a, b, size in helices_only_in(after.partners, had)
    ]
    return Change(
        name,
        variant,
        float(np.abs(difference.p).sum()),
        None,
        None,
        start + 1,
        start + length,
        after.energy,
        round(after.energy - before.energy, 2),
        gained,
        helices_only_in(before.partners, kept, start),
        after.sequence,
        after.structure,
        before.structure,
        paired_before,
        paired_after,
        base_change,
    )


def _tiles(variant: Variant, record: Record, settings: FoldSettings) -> tuple[int, int]:
    """The bases whose substitutions rank the variant."""
    length = len(record.sequence)
    if length <= _LONGEST_WHOLE or record.cut or settings.circular:
        return 0, length
    first, last = min(variant.edits[0].start, length - 1), max(variant.edits[-1].stop - 1, variant.edits[-1].start)
    return first // _TILE * _TILE, min((last // _TILE + 1) * _TILE, length)


def _bare(settings: FoldSettings) -> FoldSettings:
    return replace(settings, samples=0, accessibility=0)


def variant_changes(
    record: Record, variants: Sequence[Variant], settings: FoldSettings, rank: bool, threads: int
) -> list[Change]:
    """In the order given. Reactivities fit only the RNA itself, so neither it nor a variant is folded with them."""
    by_tiles = defaultdict(list)
    for variant in variants:
        by_tiles[_tiles(variant, record, settings)].append(variant)
    rivals = {tiles: list(substitutions(record.sequence, range(*tiles))) if rank else [] for tiles in by_tiles}
    if (count := max(len(variants), sum(map(len, rivals.values())))) > MOST_VARIANTS:
        raise InputError(f"record {record.id!r} needs {count:,} variants to be folded; the limit is {MOST_VARIANTS:,}")
    changes, of_substitutions = dict[str, Change](), dict[tuple, float]()
    for tiles, own in by_tiles.items():
        start, stop = max(tiles[0] - _TILE, 0), min(tiles[1] + _TILE, len(record.sequence))
        distinct = {variant.edits: variant for variant in (_UNCHANGED, *rivals[tiles], *own)}
        applied = [variant.applied(record, start, stop) for variant in distinct.values()]
        folds = fold_records([rna for rna, _ in applied], _bare(settings), threads, unchanged)
        before = next(folds)
        found = {
            edits: _compared(record.id, "", before, after, source, start)
            for edits, (_, source), after in zip(islice(distinct, 1, None), applied[1:], folds, strict=True)
        }
        of_substitutions |= {variant.edits: found[variant.edits].change for variant in rivals[tiles]}
        changes |= {variant.name: replace(found[variant.edits], variant=variant.name) for variant in own}
    ordered = [changes[variant.name] for variant in variants]
    if not rank:
        return ordered
    sizes = np.sort([*of_substitutions.values()])
    larger = len(sizes) - np.searchsorted(sizes, [own.change for own in ordered], "right")
    return [replace(own, rank=int(above) + 1, ranked=len(sizes)) for own, above in zip(ordered, larger, strict=True)]


def probing_changes(twos: Sequence[tuple[Record, Record]], settings: FoldSettings, threads: int) -> Iterator[Change]:
    """Each RNA as it is, against itself with other reactivities."""
    folds = fold_records([rna for two in twos for rna in two], _bare(settings), threads, unchanged)
    for before, after in zip(folds, folds, strict=True):
        yield _compared(before.id, OTHER_REACTIVITIES, before, after, np.arange(len(before.partners)), 0)
