"""From the correspondences between members to one alignment, with the greatest expected agreement.

A member's row is [base]: the column of each of its bases.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from stemloop.comparative.rounds import Informed
from stemloop.runtime.jit import kernel

Row = NDArray[np.int64]

UNPLACED = -1
_REFINEMENTS = 2
_LEAST_SUPPORT = 0.02  # share of the relatives' weight, for a base to join a column


@kernel
def _best_chain(bases: NDArray, columns: NDArray, gains: NDArray, length: int, width: int) -> Row:
    """The matches with the largest total gain that rise in base and column. They come by base, then falling column."""
    # A Fenwick tree holds, for each prefix of the columns, the match that ends the best chain within it.
    tree, totals, previous = np.full(width + 1, -1), np.zeros(len(gains) + 1), np.empty(len(gains), np.int64)
    for match in range(len(gains)):
        best, node = -1, columns[match]
        while node > 0:
            best = tree[node] if totals[tree[node]] > totals[best] else best
            node -= node & -node
        totals[match], previous[match] = totals[best] + gains[match], best
        node = columns[match] + 1
        while node <= width:
            tree[node] = match if totals[match] > totals[tree[node]] else tree[node]
            node += node & -node
    row, match = np.full(length, UNPLACED), int(totals.argmax()) if len(gains) else -1
    while match >= 0:
        row[bases[match]], match = columns[match], previous[match]
    return row


def placed(member: Informed, rows: Mapping[int, Row]) -> Row:
    """The member's bases in the columns of those of its guides that have `rows`; UNPLACED where they fit none."""
    guides = [
        (rows[guide], own) for guide, own in zip(member.guides, member.relatives.each, strict=True) if guide in rows
    ]
    length, width = member.relatives.length, max((int(row[-1]) + 1 for row, _ in guides), default=1)
    if not guides:
        return np.full(length, UNPLACED)
    columns = np.array([row[own.correspondence.forward.places] for row, own in guides])
    support = np.array([own.weight * own.correspondence.forward.p for _, own in guides])
    keys = (np.arange(length)[:, None] * width + width - 1 - columns)[support > 0]
    distinct, which = np.unique(keys, return_inverse=True)
    gains = np.bincount(which, support[support > 0]) - _LEAST_SUPPORT * sum(own.weight for _, own in guides)
    bases, from_end = np.divmod(distinct[gains > 0], width)
    return _best_chain(bases, width - 1 - from_end, gains[gains > 0], length, width)


def with_insertions(rows: Mapping[int, Row]) -> dict[int, Row]:
    """Unplaced bases get new columns beside their neighbours, which the rows share. Empty columns go."""
    width = max(int(row.max()) for row in rows.values()) + 1
    stride, keys = 2 * max(map(len, rows.values())) + 1, {}
    for number, row in rows.items():
        places, is_placed = np.arange(len(row)), row != UNPLACED
        # Each base hangs on the last placed one before it, and those at the start on the first placed one.
        anchor = np.maximum.accumulate(np.where(is_placed, places, is_placed.argmax()))
        keys[number] = np.where(is_placed.any(), row[anchor], width) * stride + places - anchor
    columns = np.unique(np.concatenate([*keys.values()]))
    return {number: np.searchsorted(columns, own) for number, own in keys.items()}


def aligned(members: Sequence[Informed]) -> dict[int, Row]:
    """The representatives join one at a time, the surest first. Then each is aligned again to all the others."""
    sureness = np.zeros((len(members), len(members)))
    for number, member in enumerate(members):
        sureness[number, member.guides] = [own.correspondence.forward.p[:, 0].mean() for own in member.relatives.each]
    order = [int(sureness.sum(axis=0).argmax())]
    while len(order) < len(members):
        order.append(int(np.where(np.isin(range(len(members)), order), -1, sureness[:, order].max(axis=1)).argmax()))
    rows: dict[int, Row] = {}
    for number in order * (1 + _REFINEMENTS * (len(members) > 2)):
        rows.pop(number, None)
        rows = with_insertions(rows | {number: placed(members[number], rows)})
    return rows
