"""From restraints to coordinates.

Each start lays the residues out by their distances. Stems then move as rigid A-form helices, which fixes their hand;
then each nucleoside moves alone; and last every atom does, to close the backbone.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from stemloop.formats.coordinates import ATOMS, C1S, Coordinates
from stemloop.tertiary import restraints
from stemloop.tertiary.bodies import descend, move_bodies
from stemloop.tertiary.comparison import tm_score
from stemloop.tertiary.energy import Potentials, Springs, clash_energy, predicted_energy, spring_energy
from stemloop.tertiary.geometry import BIN_DISTANCES, Distributions, distances
from stemloop.tertiary.nucleotides import BASE_ATOMS, RIGID_ATOMS, SHAPES, frames_of, ideal_helix, superpose
from stemloop.tertiary.pairing import Pairing

_JITTER = 1.0  # Å
_ALL_ATOMS = np.arange(len(ATOMS))
_RIGID_ATOMS = np.array(RIGID_ATOMS)
_BOND_STIFFNESS = 30.0  # of the springs that close the backbone
_TETHER = 0.3  # holds each base in place meanwhile
_CLASH = 2.0  # the stiffness of repulsion while residues are rigid
_LAST_CLASH = 5.0  # and once every atom moves
_STACKING = 0.03  # weak, because the network predicts most coaxial stacks itself
_STACKING_ALONE = 0.3  # without a network
_NEIGHBOURHOOD = 30  # Å; the distances that count towards a residue's confidence
_TOLERANCES = (1, 2, 4, 8)  # Å; the errors that count as right, each in turn


@dataclass(frozen=True)
class Model:
    coordinates: Coordinates
    confidence: NDArray[np.float64]  # for each residue, from 0 to 100
    agreement: float  # the mean TM-score to it of the other starts' models


def _layout(pairing: Pairing, predicted: Distributions | None, rng: np.random.Generator) -> NDArray:
    """Places for the C1' atoms, by classical scaling. Each start scales distances by their own doubt, at random."""
    steps = pairing.steps_between()
    if predicted is None:
        lengths = 6 * steps**0.75
        doubt = lengths / 4
    else:
        lengths = predicted[0][:, :, 0] @ BIN_DISTANCES
        doubt = np.sqrt(np.maximum(predicted[0][:, :, 0] @ BIN_DISTANCES**2 - lengths**2, 0))
    nearness = np.exp(-steps / 4)
    nearness /= np.linalg.norm(nearness, axis=1, keepdims=True)
    noise = nearness @ rng.standard_normal(lengths.shape) @ nearness.T
    squares = (lengths + doubt * (noise + noise.T) / 3) ** 2 * (1 - np.eye(len(lengths)))
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    values, vectors = eigh(-centred / 2, subset_by_index=(max(len(lengths) - 3, 0), len(lengths) - 1))
    places = np.pad(vectors * np.sqrt(np.maximum(values, 0)), [(0, 0), (0, 3 - len(values))])
    return places + rng.normal(0, _JITTER, places.shape)


def _initial_atoms(pairing: Pairing, places: NDArray) -> tuple[Coordinates, NDArray[np.int64]]:
    """Ideal stems and single residues fitted to the layout, and each residue's body."""
    bases = pairing.bases
    length = len(pairing.bases)
    strand = ideal_helix(np.zeros(3, np.uint8), np.arange(-1, 2), np.zeros(3, np.bool_))[:, C1S]
    triples = places[np.clip(np.arange(length)[:, None] + [-1, 0, 1], 0, length - 1)]
    atoms = superpose(strand[None], triples).apply(SHAPES[bases])
    bodies = np.arange(length)
    for stem in pairing.stems():
        ideal = restraints.stem_coordinates(bases, stem)
        residues = stem.ravel()
        atoms[residues] = superpose(ideal[:, C1S], places[residues]).apply(ideal)
        bodies[residues] = residues[0]
    return atoms, np.unique(bodies, return_inverse=True)[1]


def _energy(
    springs: Springs, potentials: Potentials, bodies: NDArray, stiffness: float, points: NDArray, gradient: NDArray
) -> float:
    energy = spring_energy(points, gradient, springs) + predicted_energy(points, gradient, potentials)
    return energy + (stiffness and clash_energy(points, gradient, bodies, _RIGID_ATOMS, stiffness))


def _close_backbone(pairing: Pairing, atoms: Coordinates) -> Coordinates:
    springs = restraints.as_springs(restraints.bond_springs(pairing.bases, _BOND_STIFFNESS))
    residues = np.arange(len(atoms))
    tethers = np.isin(_ALL_ATOMS, BASE_ATOMS)[:, None] * _TETHER

    def evaluate(variables: NDArray) -> tuple[float, NDArray]:
        points = variables.reshape(atoms.shape)
        gradient = 2 * tethers * (points - atoms)
        energy = (gradient * (points - atoms)).sum() / 2 + spring_energy(points, gradient, springs)
        return energy + clash_energy(points, gradient, residues, _ALL_ATOMS, _LAST_CLASH), gradient.ravel()

    closed = descend(evaluate, atoms, 400)[0]
    return closed - closed.mean(axis=(0, 1))


def _confidence(atoms: Coordinates, predicted: Distributions | None) -> NDArray[np.float64]:
    """The chance, by the network, that a residue's distances to those around it are right, as lDDT counts them."""
    if predicted is None:
        return np.zeros(len(atoms))
    confidence = []
    for residue, lengths in enumerate(distances(atoms[:, C1S])):
        errors = np.abs(lengths[:, None] - BIN_DISTANCES)
        chances = predicted[0][residue, :, 0]
        right = (chances * np.mean([errors < tolerance for tolerance in _TOLERANCES], axis=0)).sum(axis=1)
        weights = chances @ (BIN_DISTANCES < _NEIGHBOURHOOD) * (lengths > 0) + 1e-9
        confidence.append(100 * np.average(right, weights=weights))
    return np.array(confidence)


def _layouts(pairing: Pairing, predicted: Distributions | None, seed: int) -> Iterator[NDArray]:
    """Distances cannot tell a layout from its mirror image, so each comes both ways."""
    rng = np.random.default_rng(seed)
    while True:
        yield (places := _layout(pairing, predicted, rng))
        yield -places


def build_model(pairing: Pairing, predicted: Distributions | None, starts: int, seed: int) -> Model:
    """The start that ends at the lowest energy."""
    residues = np.arange(len(pairing.bases))
    potentials = restraints.potentials_of(predicted)
    found = []
    stacking = restraints.coaxial_springs(pairing, _STACKING if predicted else _STACKING_ALONE)
    joints = [*restraints.chain_springs(len(residues)), *stacking]
    rigid = restraints.as_springs(joints)
    loose = restraints.as_springs([*joints, *restraints.helix_springs(pairing)])
    for places in islice(_layouts(pairing, predicted, seed), starts):
        atoms, stems = _initial_atoms(pairing, places)
        points = np.hstack([atoms, atoms[:, [C1S]] + frames_of(pairing.bases, atoms).rotations.swapaxes(1, 2)])
        # At first nothing clashes, so that strands can pass through each other to their places.
        for springs, bodies, clash, steps in (
            (rigid, stems, 0, 120),
            (rigid, stems, _CLASH, 60),
            (loose, residues, _CLASH, 100),
        ):
            points, energy = move_bodies(points, bodies, partial(_energy, springs, potentials, bodies, clash), steps)
        found.append((energy, np.ascontiguousarray(points[:, : len(ATOMS)])))
    best, *others = (atoms for _, atoms in sorted(found, key=itemgetter(0)))
    atoms = _close_backbone(pairing, best)
    agreement = np.mean([tm_score(other[:, C1S], atoms[:, C1S]) for other in others]) if others else np.nan
    return Model(atoms, _confidence(atoms, predicted), float(agreement))
