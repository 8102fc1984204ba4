"""From restraints to coarse models, of eleven atoms a residue.

Each start lays the residues out by their distances, or as its templates have them. Stems then move as rigid helices,
which fixes their hand; and then each nucleoside moves alone.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from stemloop.formats.coordinates import C1S, COARSE_ATOMS, Coordinates
from stemloop.tertiary import restraints
from stemloop.tertiary.bodies import move_bodies
from stemloop.tertiary.comparison import rmsd
from stemloop.tertiary.energy import Potentials, Springs, clash_energy, predicted_energy, spring_energy
from stemloop.tertiary.geometry import BIN_DISTANCES, Distributions
from stemloop.tertiary.matches import Match, trust_by_place
from stemloop.tertiary.nucleotides import RIGID_ATOMS, SHAPES, frames_of, ideal_helix, superpose
from stemloop.tertiary.pairing import Pairing

_JITTER = 1.0  # Å
_RIGID_ATOMS = np.array(RIGID_ATOMS)
_CLASH = 2.0  # the stiffness of repulsion
_LAST_CLASH = 6.0
_STACKING = 0.03  # weak, because the network predicts most coaxial stacks itself
_STACKING_ALONE = 0.3  # without a network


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


def _initial_atoms(
    pairing: Pairing, places: NDArray, templates: Sequence[Match]
) -> tuple[Coordinates, NDArray[np.int64]]:
    """Templates, ideal stems and single residues fitted to the layout, and each residue's body."""
    bases = pairing.bases
    length = len(pairing.bases)
    strand = ideal_helix(np.zeros(3, np.uint8), np.arange(-1, 2), np.zeros(3, np.bool_))[:, C1S]
    triples = places[np.clip(np.arange(length)[:, None] + [-1, 0, 1], 0, length - 1)]
    atoms = superpose(strand[None], triples).apply(SHAPES[bases])
    bodies, is_solved = np.arange(length), trust_by_place(templates, length) > 0
    for match in reversed(templates):
        solved = frames_of(match.bases, match.coordinates).apply(SHAPES[bases[match.places]])
        atoms[match.places] = superpose(solved[:, C1S], places[match.places]).apply(solved)
    for stem in pairing.stems():
        ideal = restraints.stem_coordinates(bases, stem)
        residues = stem.ravel()
        if is_solved[residues].all():
            atoms[residues] = superpose(ideal.reshape(-1, 3), atoms[residues].reshape(-1, 3)).apply(ideal)
        else:
            atoms[residues] = superpose(ideal[:, C1S], places[residues]).apply(ideal)
        bodies[residues] = residues[0]
    return atoms, np.unique(bodies, return_inverse=True)[1]


def _energy(
    springs: Springs, potentials: Potentials, bodies: NDArray, stiffness: float, points: NDArray, gradient: NDArray
) -> float:
    energy = spring_energy(points, gradient, springs) + predicted_energy(points, gradient, potentials)
    return energy + (stiffness and clash_energy(points, gradient, bodies, _RIGID_ATOMS, stiffness))


def _starts(
    pairing: Pairing, predicted: Distributions | None, templates: Sequence[Match], seed: int
) -> Iterator[tuple[Coordinates, NDArray[np.int64]]]:
    """Distances cannot tell a layout from its mirror image. So each comes both ways, unless a template tells."""
    rng, trust = np.random.default_rng(seed), trust_by_place(templates, len(pairing.bases)).mean()
    while True:
        places = _layout(pairing, predicted, rng)
        if templates:
            best = templates[0]
            places = min(places, -places, key=lambda own: rmsd(best.coordinates[:, C1S], own[best.places]))
        yield _initial_atoms(pairing, places, templates)
        yield _initial_atoms(pairing, places if rng.random() < trust else -places, ())


def coarse_models(
    pairing: Pairing, predicted: Distributions | None, templates: Sequence[Match], starts: int, seed: int
) -> list[Coordinates]:
    """Where each start ends, the lowest energy first."""
    residues = np.arange(len(pairing.bases))
    potentials = restraints.potentials_of(predicted)
    found = []
    stacking = restraints.coaxial_springs(pairing, _STACKING if predicted else _STACKING_ALONE)
    joints = [*restraints.chain_springs(len(residues)), *stacking]
    rigid = restraints.as_springs(joints)
    loose = restraints.as_springs([*joints, *restraints.helix_springs(pairing)])
    for atoms, stems in islice(_starts(pairing, predicted, templates, seed), starts):
        points = np.hstack([atoms, atoms[:, [C1S]] + frames_of(pairing.bases, atoms).rotations.swapaxes(1, 2)])
        # At first nothing clashes, so that strands can pass through each other to their places.
        for springs, bodies, clash, steps in (
            (rigid, stems, 0, 120),
            (rigid, stems, _CLASH, 60),
            (loose, residues, _CLASH, 80),
            (loose, residues, _LAST_CLASH, 40),
        ):
            points, energy = move_bodies(points, bodies, partial(_energy, springs, potentials, bodies, clash), steps)
        found.append((energy, np.ascontiguousarray(points[:, : len(COARSE_ATOMS)])))
    return [atoms for _, atoms in sorted(found, key=itemgetter(0))]
