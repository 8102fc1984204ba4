"""How the score tables are built from shared features, so that rare loops borrow from common ones."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from stemloop.formats.alphabet import CAN_PAIR
from stemloop.structure.loop_terms import MAX_LOOP, SHAPES, SIZE, SMALL_LOOPS, STARTS

_SPAN_STEPS = (12, 18, 27, 40, 60, 90, 135, 200, 300)


@dataclass(frozen=True)
class _Feature:
    """The table's entries that `where` marks each gain `scale` times the parameter that `name` and `key` pick."""

    table: str
    name: str
    key: NDArray
    where: NDArray[np.bool_]
    scale: float = 1.0  # a small scale makes a feature costly under the penalty, and slow to move


def _key(*bases: NDArray) -> NDArray:
    return np.ravel_multi_index(bases, (5,) * len(bases))


def _context_features(table: str, loop: str) -> Iterator[_Feature]:
    lead, after, end, before = np.indices(SHAPES[table])
    possible = CAN_PAIR[lead, end]
    yield _Feature(table, table, 0 * lead, possible, 2.0)
    yield _Feature(table, "helix end", _key(lead, end), possible)
    yield _Feature(table, "mismatch", _key(lead, after, end, before), possible, 0.3)
    yield _Feature(table, f"{loop} pair", _key(lead, end), possible)
    yield _Feature(table, f"{loop} dangle after", _key(lead, after, end), possible, 0.5)
    yield _Feature(table, f"{loop} dangle before", _key(lead, end, before), possible, 0.5)
    yield _Feature(table, f"{loop} neighbours", _key(after, before), possible, 0.7)
    yield _Feature(table, f"{loop} mismatch", _key(lead, after, end, before), possible, 0.3)


def _small_loop_features() -> Iterator[_Feature]:
    shape, lead, after, end, before, first, last = np.indices(SHAPES["small_loop"])
    possible = CAN_PAIR[lead, end] & CAN_PAIR[first, last]
    pairs = _key(lead, end, first, last)
    turned = _key(last, first, end, lead)  # a loop is the same from either pair
    for number, (left, right) in enumerate(SMALL_LOOPS):
        here = possible & (shape == number)
        kind = f"loop {min(left, right)}x{max(left, right)}"
        both_pairs = np.minimum(pairs, turned) if left == right else pairs if left < right else turned
        yield _Feature("small_loop", kind, 0 * lead, here, 2.0)
        yield _Feature("small_loop", f"{kind} pairs", both_pairs, here, 0.3 if left + right else 1.0)
        if left + right == 1:
            yield _Feature("small_loop", "bulged base", after if left else before, here)
            yield _Feature("small_loop", "loop 0x0 pairs", np.minimum(pairs, turned), here, 0.5)
        elif left + right > 1:
            for ends in (_key(lead, end), _key(last, first)):
                yield _Feature("small_loop", "helix end", ends, here)
                yield _Feature("small_loop", "small loop pair", ends, here)
            if left == right:
                mismatch = np.minimum(_key(after, before), _key(before, after))
                whole = np.minimum(pairs * 25 + _key(after, before), turned * 25 + _key(before, after))
                yield _Feature("small_loop", "1x1 bases", mismatch, here)
                yield _Feature("small_loop", "1x1 whole", whole, here, 0.3)
            else:
                yield _Feature("small_loop", f"{left}x{right} bases", _key(after, before), here, 0.5)


def _features() -> Iterator[_Feature]:
    yield from _context_features("hairpin", "hairpin")
    for table in ("interior_outer", "interior_inner"):
        yield from _context_features(table, "interior")
    for table in ("multi_outer", "multi_inner", "exterior"):
        yield from _context_features(table, "junction")
    yield from _small_loop_features()

    a, b, c, d = np.indices(SHAPES["tetraloop"])
    for name, key, scale in (
        ("whole", _key(a, b, c, d), 0.4),
        ("1 3 4", _key(a, c, d), 0.4),
        ("1 2 4", _key(a, b, d), 0.4),
    ):
        yield _Feature("tetraloop", f"tetraloop {name}", key, a >= 0, scale)
    yield _Feature("multi_unpaired", "multi_unpaired", np.zeros(1, int), np.ones(1, bool), 0.1)
    # Lengths are sums of steps, which keeps neighbouring lengths alike.
    lengths = np.arange(MAX_LOOP + 1)
    for table in ("hairpin_length", "interior_length", "bulge_length", "asymmetry"):
        for step in range(1, MAX_LOOP + 1):
            yield _Feature(table, table, step + 0 * lengths, lengths >= step, 0.7 if step <= 10 else 0.25)
    spans = np.arange(SHAPES["span"][0])
    for step in _SPAN_STEPS:
        yield _Feature("span", "span", step + 0 * spans, spans >= step, 0.03)


def design_matrix() -> sparse.csr_array:
    """Table entries (rows) as a linear function of the parameters (columns)."""
    numbers: dict[str, int] = {}
    rows = []
    keys = []
    scales = []
    for feature in _features():
        entries = np.flatnonzero(feature.where)
        rows.append(STARTS[feature.table] + entries)
        keys.append(numbers.setdefault(feature.name, len(numbers)) * SIZE + feature.key.ravel()[entries])
        scales.append(np.full(len(entries), feature.scale))
    distinct, columns = np.unique(np.concatenate(keys), return_inverse=True)
    return sparse.csr_array((np.concatenate(scales), (np.concatenate(rows), columns)), (SIZE, len(distinct)))
