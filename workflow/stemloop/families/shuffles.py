"""Shuffles that keep a sequence's composition, as the null model of a search."""

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import Bases
from stemloop.runtime.jit import kernel


@kernel
def _random_walk(bases: Bases, rng: np.random.Generator) -> Bases:
    """A random Eulerian path through the graph that has a letter for each vertex and a dinucleotide for each edge."""
    letters = int(bases.max()) + 1
    starts: NDArray[np.int64] = np.zeros(letters + 1, np.int64)
    for base in bases[:-1]:
        starts[base + 1] += 1
    starts = np.cumsum(starts)
    followers, filled = np.empty(len(bases) - 1, bases.dtype), starts[:-1].copy()
    for k in range(len(bases) - 1):
        followers[filled[bases[k]]] = bases[k + 1]
        filled[bases[k]] += 1

    # The path uses every edge just if each letter's last exit leads on to the final letter.
    # Wilson's algorithm draws such a tree of exits uniformly.
    in_tree, last_exit = starts[1:] == starts[:-1], np.full(letters, -1)
    in_tree[bases[-1]] = True
    for first in range(letters):
        letter = first
        while not in_tree[letter]:
            last_exit[letter] = starts[letter] + int(rng.random() * (starts[letter + 1] - starts[letter]))
            letter = followers[last_exit[letter]]
        letter = first
        while not in_tree[letter]:
            in_tree[letter] = True
            letter = followers[last_exit[letter]]

    for letter in range(letters):
        start, stop = starts[letter], starts[letter + 1]
        if last_exit[letter] >= 0:
            stop -= 1
            followers[last_exit[letter]], followers[stop] = followers[stop], followers[last_exit[letter]]
        for k in range(stop - 1, start, -1):
            other = start + int(rng.random() * (k - start + 1))
            followers[k], followers[other] = followers[other], followers[k]

    shuffled = bases.copy()
    for k in range(1, len(bases)):
        shuffled[k] = followers[starts[shuffled[k - 1]]]
        starts[shuffled[k - 1]] += 1
    return shuffled


def dinucleotide_shuffle(bases: Bases, rng: np.random.Generator) -> Bases:
    """One of the sequences with the same ends and dinucleotide counts, each as likely (Altschul and Erickson, 1985)."""
    return _random_walk(bases, rng) if len(bases) > 3 else bases.copy()
