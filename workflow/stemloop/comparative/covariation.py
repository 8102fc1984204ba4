"""Do the two columns of a pair change together more often than shared ancestry explains?

Counting sequences would count one ancient change again in each descendant. So a tree is built, parsimony places each
column's changes on its branches, and the test counts the branches on which both columns change and still pair. Without
structure, a column's changes would fall on branches by their lengths alone, whatever the other column does.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammainc

from stemloop.formats.alphabet import CAN_PAIR, UNKNOWN

Letters = NDArray[np.uint8]  # [row, column], coded like `Bases`; any higher code is a gap

_MOST_ROWS = 200
# Given that both bases change, the chance that they still pair. It is 1/3 for random changes, and more for transitions.
_PAIRS_BY_CHANCE = 0.5
_LOWEST_BASE = np.array([0, *(int(np.log2(mask & -mask)) for mask in range(1, 16))], np.uint8)


def neighbour_joining(distances: NDArray[np.float64]) -> list[tuple[int, int]]:
    """The two children of each inner node. Leaves are numbered first, then inner nodes in this order."""
    nodes, joins = list(range(len(distances))), list[tuple[int, int]]()
    leaves = len(nodes)
    while len(nodes) > 1:
        sums = distances.sum(axis=1)
        criterion = (len(nodes) - 2) * distances - sums - sums[:, None]
        np.fill_diagonal(criterion, np.inf)
        first, second = sorted(divmod(int(criterion.argmin()), len(nodes)))
        joins.append((nodes[first], nodes.pop(second)))
        nodes[first] = leaves + len(joins) - 1
        distances = distances.copy()
        distances[first] = distances[:, first] = (distances[first] + distances[second] - distances[first, second]) / 2
        distances = np.delete(np.delete(distances, second, 0), second, 1)
    return joins


def _distances(letters: Letters) -> NDArray[np.float64]:
    """Jukes and Cantor's, over the columns in which both rows have a base."""
    seen = (letters[:, :, None] == np.arange(UNKNOWN)).astype(np.float32)
    has_base, flat = seen.sum(axis=2), seen.reshape(len(letters), -1)
    differing = 1 - (flat @ flat.T + 0.1) / (has_base @ has_base.T + 0.2)
    np.fill_diagonal(differing, 0)
    return -0.75 * np.log(1 - np.minimum(differing, 0.7).astype(np.float64) / 0.75)


def branch_ends(letters: Letters) -> tuple[Letters, Letters]:
    """[branch, column]: the bases above and below each branch, by Fitch's parsimony. A gap takes its parent's base."""
    joins = neighbour_joining(_distances(letters))
    possible = list(np.where(letters < UNKNOWN, 1 << letters, 15).astype(np.uint8))
    # Ties follow one descendant in every column, so that two columns that change together do so on one branch.
    preferred = list(np.minimum(letters, UNKNOWN))
    for first, second in joins:
        shared = possible[first] & possible[second]
        possible.append(own := np.where(shared, shared, possible[first] | possible[second]))
        choices = [preferred[first], preferred[second]]
        preferred.append(np.select([own >> choice & 1 == 1 for choice in choices], choices, _LOWEST_BASE[own]))
    chosen, parents = np.array(preferred), np.zeros(len(preferred) - 1, np.int64)
    for node, children in reversed(list(enumerate(joins, len(letters)))):
        for child in children:
            chosen[child] = np.where(possible[child] >> chosen[node] & 1, chosen[node], chosen[child])
            parents[child] = node
    return chosen[parents], chosen[:-1]


def covariation(letters: Letters, i: NDArray, j: NDArray) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """For each pair of columns, its compensatory changes and their P value."""
    distinct = np.unique(letters, axis=0)
    if len(distinct) < 2:
        return np.zeros(len(i), np.int64), np.ones(len(i))
    above, below = branch_ends(distinct[:: -(-len(distinct) // _MOST_ROWS)])
    changes = above != below
    is_compensatory = CAN_PAIR[above[:, i], above[:, j]] & CAN_PAIR[below[:, i], below[:, j]]
    counts = (is_compensatory & changes[:, i] & changes[:, j]).sum(axis=0)
    lengths = changes.sum(axis=1) / max(changes.sum(), 1)
    chances = np.minimum(lengths[:, None] * changes.sum(axis=0), 1)  # [branch, column]
    expected = _PAIRS_BY_CHANCE * (changes[:, i] * chances[:, j] + changes[:, j] * chances[:, i]).sum(axis=0) / 2
    # Poisson's upper tail, which is wider than that of the sum of coin tosses.
    return counts, np.where(counts > 0, gammainc(np.maximum(counts, 1), expected), 1.0)
