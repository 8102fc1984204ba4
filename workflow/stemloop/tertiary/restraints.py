"""What a model should satisfy: chain geometry, A-form helices, coaxial stacking, and the predicted geometry."""

from collections.abc import Iterable, Iterator
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import Bases
from stemloop.formats.coordinates import C1S, C2, C3S, C4S, C5S, C6, O3S
from stemloop.tertiary.energy import Potentials, Springs
from stemloop.tertiary.geometry import BIN_DISTANCES, Distributions
from stemloop.tertiary.nucleotides import ideal_helix
from stemloop.tertiary.pairing import Pairing

Spring = tuple[int, int, int, int, float, float, float]

# From a residue to the next, the middle 94% of the wwPDB's distances across a phosphate.
_LINKS = {(O3S, C5S): (2.9, 3.7), (C3S, C5S): (3.6, 4.7), (O3S, C4S): (3.7, 4.9)}
_HELIX_ATOMS = (C1S, C2, C6, C3S)  # joined by springs to those up to two pairs away
_HELIX_SLACK = 0.3  # Å to either side of the ideal distance
_SHORTEST_STACKED = 2  # pairs in a stem that may stack coaxially

# Chosen on validation chains, where the TM-score changed by under 0.01 over the values tried.
_LINK_STIFFNESS = 3.0
_HELIX_STIFFNESS = 0.3
_DISTANCE_WEIGHT = 0.15
_COSINE_WEIGHT = 0.3
_LEAST_CHANCE = 0.003  # added to each bin's probability, which bounds its energy

_ORIENTED_WITHIN = 22  # Å; orientations are restrained between residues that are likely nearer
_DENSE_LENGTH = 120  # residues; longer RNAs restrain only a lattice of their far pairs


def as_springs(springs: Iterable[Spring]) -> Springs:
    """From rows of residue, atom, residue, atom, lower and upper bound in Å, and stiffness."""
    table = np.array([*springs]).reshape(-1, 7)
    return Springs(table[:, :4].astype(np.int64), np.ascontiguousarray(table[:, 4:]))


def chain_springs(length: int) -> Iterator[Spring]:
    """They leave room for a phosphate between rigid nucleosides."""
    for i, ((a, b), bounds) in product(range(length - 1), _LINKS.items()):
        yield i, a, i + 1, b, *bounds, _LINK_STIFFNESS


def stem_coordinates(bases: Bases, pairs: NDArray) -> NDArray[np.float64]:
    """The residues `pairs.ravel()` as one ideal helix."""
    return ideal_helix(bases[pairs.ravel()], np.arange(len(pairs)).repeat(2), np.tile([False, True], len(pairs)))


def _as_helix(bases: Bases, pairs: NDArray, stiffness: float, slack: float) -> Iterator[Spring]:
    residues = pairs.ravel()
    ideal = stem_coordinates(bases, pairs)
    for one, other in combinations(range(len(residues)), 2):
        if other // 2 - one // 2 <= 2:
            for a, b in product(_HELIX_ATOMS, repeat=2):
                length = float(np.linalg.norm(ideal[one, a] - ideal[other, b]))
                yield residues[one], a, residues[other], b, length - slack, length + slack, stiffness


def helix_springs(pairing: Pairing) -> Iterator[Spring]:
    """They hold each stem close to an ideal A-form helix."""
    for stem in pairing.stems():
        yield from _as_helix(pairing.bases, stem, _HELIX_STIFFNESS, _HELIX_SLACK)


def coaxial_springs(pairing: Pairing, stiffness: float) -> Iterator[Spring]:
    """A stem continues into one that follows it with no base between. Each end stacks once, long stems first."""
    leaving, entering = {}, {}  # by residue: the stem as it runs up to that 3' end, or on from that 5' end
    for stem in (own for own in pairing.stems() if len(own) >= _SHORTEST_STACKED):
        for oriented in (stem, stem[::-1, ::-1]):
            leaving[oriented[-1, 0]] = entering[oriented[0, 0]] = oriented
    joints = [(stem, entering[last + 1]) for last, stem in leaving.items() if last + 1 in entering]
    taken: set[int] = set()
    for before, after in sorted(joints, key=lambda joint: -min(map(len, joint))):
        if not taken & (ends := {before[-1].min(), after[0].min()}):
            taken |= ends
            yield from _as_helix(pairing.bases, np.vstack([before[-2:], after[:2]]), stiffness, 1.0)


def _energies(chances: NDArray, weight: float) -> NDArray[np.float32]:
    energies = -weight * np.log(chances + np.float32(_LEAST_CHANCE))
    return np.pad(energies, [(0, 0), (0, 0), (1, 1)], mode="edge").astype(np.float32)


def potentials_of(predicted: Distributions | None) -> Potentials:
    """The predicted distributions as energies: weighted negative log-probabilities. Empty without a prediction."""
    if predicted is None:
        pairs = np.zeros((0, 2), np.int64)
        energies = np.zeros((0, 1, 3), np.float32)
        return Potentials(pairs, energies, pairs, energies)
    of_distances, of_cosines = predicted
    length = len(of_distances)
    is_near = (of_distances[:, :, 0] @ (_ORIENTED_WITHIN > BIN_DISTANCES) > 0.5) & ~np.eye(length, dtype=np.bool_)
    # Far pairs of a long RNA say much the same as their neighbours, so a lattice of them will do.
    stride = -(-length // _DENSE_LENGTH)
    places = np.arange(length)
    pairs = np.argwhere(np.triu(is_near | ((places[:, None] + 2 * places) % stride == 0), 1))
    oriented = np.argwhere(is_near)
    energies = _energies(of_distances[*pairs.T], _DISTANCE_WEIGHT)
    return Potentials(
        np.ascontiguousarray(pairs),
        energies,
        np.ascontiguousarray(oriented),
        _energies(of_cosines[*oriented.T], _COSINE_WEIGHT),
    )
