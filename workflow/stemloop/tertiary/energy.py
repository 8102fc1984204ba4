"""The terms of a model's energy. Each adds its gradient with respect to the points, and returns its value.

Points are [residue, point, 3]: all its atoms; or the coarse ones, and then the tips of the residue's three unit axes,
set at its C1'.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.coordinates import C1S, C6, COARSE_ATOMS
from stemloop.runtime.jit import inlined, kernel
from stemloop.tertiary.geometry import COSINE_BINS, NEAREST, ROOT_STEP, SITES

FIRST_AXIS = len(COARSE_ATOMS)
_CONTACT = 3.3  # Å: the closest that atoms come
_REACH = 7.0  # Å: the farthest that an atom lies from its C1'
_NEIGHBOUR_CONTACT = 2.9  # Å, between neighbours in the chain
_FADING = 0.05  # Å⁴, beside about 4 for the squared cross product of two bonds
Vector = tuple[float, float, float]


class Springs(NamedTuple):
    """Distances that cost nothing between their bounds. Beyond them the cost is quadratic at first, then linear."""

    ends: NDArray[np.int64]  # [spring, 4]: residue, atom, residue, atom
    values: NDArray[np.float64]  # [spring, 3]: lower bound, upper bound, stiffness


class Torsions(NamedTuple):
    """Dihedral angles, whose cost is `stiffness * (1 - cos(angle - target))`."""

    atoms: NDArray[np.int64]  # [torsion, 8]: residue and atom, four times
    values: NDArray[np.float64]  # [torsion, 3]: the target's cosine and sine, and the stiffness


class Potentials(NamedTuple):
    """Energies by bin, with one more bin at either end."""

    pairs: NDArray[np.int64]  # [pair, 2]
    of_distances: NDArray[np.float32]  # [pair, site, bin]
    oriented: NDArray[np.int64]  # [ordered pair, 2]
    of_cosines: NDArray[np.float32]


@inlined
def _between(points: NDArray, i: int, a: int, j: int, b: int) -> Vector:
    """The vector from point a of residue i to point b of residue j."""
    return points[j, b, 0] - points[i, a, 0], points[j, b, 1] - points[i, a, 1], points[j, b, 2] - points[i, a, 2]


@inlined
def _dot(u: Vector, v: Vector) -> float:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


@inlined
def cross(u: Vector, v: Vector) -> Vector:
    return u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


@inlined
def _add_gradient(gradient: NDArray, i: int, a: int, j: int, b: int, along: Vector, size: float) -> None:
    """Add the gradient of a term whose derivative by the vector from (i, a) to (j, b) is `size * along`."""
    for axis in range(3):
        gradient[j, b, axis] += size * along[axis]
        gradient[i, a, axis] -= size * along[axis]


@inlined
def _spline(table: NDArray, row: int, kind: int, place: float) -> tuple[float, float]:
    """A quadratic B-spline through the bins, straight beyond them: its value and slope. Bin k spans [k, k + 1)."""
    inside = min(max(place, 0.0), table.shape[2] - 2.000001)
    k = int(inside)
    before = table[row, kind, k]
    here = table[row, kind, k + 1]
    after = table[row, kind, k + 2]
    t = inside - k
    slope = (1 - t) * (here - before) + t * (after - here)
    return (before + here + t * (here - before + slope)) / 2 + slope * (place - inside), slope


@kernel
def spring_energy(points: NDArray, gradient: NDArray, springs: Springs) -> float:
    """The cost of distances beyond their bounds. `points`, in Å, and `gradient` are [residue, point, 3]."""
    energy = 0.0
    for k in range(len(springs.ends)):
        i, a, j, b = springs.ends[k, 0], springs.ends[k, 1], springs.ends[k, 2], springs.ends[k, 3]
        along = _between(points, i, a, j, b)
        length = np.sqrt(_dot(along, along)) + 1e-9
        excess = length - min(max(length, springs.values[k, 0]), springs.values[k, 1])
        root = np.sqrt(1 + excess * excess)
        energy += 2 * springs.values[k, 2] * (root - 1)
        _add_gradient(gradient, i, a, j, b, along, 2 * springs.values[k, 2] * excess / root / length)
    return energy


@inlined
def _mix(a: float, u: Vector, b: float, v: Vector) -> Vector:
    return a * u[0] + b * v[0], a * u[1] + b * v[1], a * u[2] + b * v[2]


@kernel
def torsion_energy(points: NDArray, gradient: NDArray, torsions: Torsions) -> float:
    """The cost of dihedral angles away from their targets. It fades where three atoms line up and leave no angle."""
    energy, at = 0.0, torsions.atoms
    for k in range(len(at)):
        cosine, sine, stiffness = torsions.values[k, 0], torsions.values[k, 1], torsions.values[k, 2]
        first = _between(points, at[k, 0], at[k, 1], at[k, 2], at[k, 3])
        axis = _between(points, at[k, 2], at[k, 3], at[k, 4], at[k, 5])
        last = _between(points, at[k, 4], at[k, 5], at[k, 6], at[k, 7])
        before, after, length = cross(first, axis), cross(axis, last), np.sqrt(_dot(axis, axis)) + 1e-9
        of_before, of_after = _dot(before, before) + _FADING, _dot(after, after) + _FADING
        scale = -stiffness / np.sqrt(of_before * of_after)
        wanted = _mix(scale * cosine, before, scale * sine * length, first)
        value = _dot(wanted, after)
        energy += stiffness + value
        by_before = _mix(scale * cosine, after, -value / of_before, before)
        by_after = _mix(1.0, wanted, -value / of_after, after)
        by_first = _mix(1.0, cross(axis, by_before), scale * sine * length, after)
        by_axis = _mix(1.0, cross(by_before, first), 1.0, cross(last, by_after))
        by_axis = _mix(1.0, by_axis, scale * sine * _dot(first, after) / length, axis)
        _add_gradient(gradient, at[k, 0], at[k, 1], at[k, 2], at[k, 3], by_first, 1.0)
        _add_gradient(gradient, at[k, 2], at[k, 3], at[k, 4], at[k, 5], by_axis, 1.0)
        _add_gradient(gradient, at[k, 4], at[k, 5], at[k, 6], at[k, 7], cross(by_after, axis), 1.0)
    return energy


@kernel
def clash_energy(points: NDArray, gradient: NDArray, bodies: NDArray, atoms: NDArray, stiffness: float) -> float:
    """The repulsion between those `atoms` of residues in different `bodies` ([residue]), quadratic in their overlap.

    `points`, in Å, and `gradient` are [residue, point, 3]. Neighbours in the chain repel only by a base's atoms.
    """
    energy = 0.0
    for i in range(len(points)):
        for j in range(i + 1, len(points)):
            apart = _between(points, i, C1S, j, C1S)
            if bodies[i] == bodies[j] or _dot(apart, apart) > (2 * _REACH) ** 2:
                continue
            contact = _NEIGHBOUR_CONTACT if j == i + 1 else _CONTACT
            for a in atoms:
                towards = _between(points, i, a, j, C1S)
                if _dot(towards, towards) > (_REACH + _CONTACT) ** 2:
                    continue
                for b in atoms:
                    along = _between(points, i, a, j, b)
                    if _dot(along, along) < contact**2 and (j > i + 1 or C1S <= a <= C6 or C1S <= b <= C6):
                        length = np.sqrt(_dot(along, along)) + 1e-9
                        energy += stiffness * (contact - length) ** 2
                        _add_gradient(gradient, i, a, j, b, along, -2 * stiffness * (contact - length) / length)
    return energy


@kernel
def predicted_energy(points: NDArray, gradient: NDArray, potentials: Potentials) -> float:
    """The network's potentials of distance and orientation. `points`, in Å, and `gradient` are [residue, point, 3]."""
    energy = 0.0
    for row in range(len(potentials.pairs)):
        i, j = potentials.pairs[row, 0], potentials.pairs[row, 1]
        for kind in range(len(SITES)):
            along = _between(points, i, SITES[kind], j, SITES[kind])
            length = np.sqrt(_dot(along, along)) + 1e-9
            root = np.sqrt(length)
            value, slope = _spline(potentials.of_distances, row, kind, (root - NEAREST**0.5) / ROOT_STEP)
            energy += value
            _add_gradient(gradient, i, SITES[kind], j, SITES[kind], along, slope / (2 * ROOT_STEP * root * length))
    for row in range(len(potentials.oriented)):
        i, j = potentials.oriented[row, 0], potentials.oriented[row, 1]
        along = _between(points, i, C1S, j, C1S)
        inverse = 1 / (np.sqrt(_dot(along, along)) + 1e-9)
        for kind in range(3):
            axis = _between(points, i, C1S, i, FIRST_AXIS + kind)
            cosine = _dot(axis, along) * inverse
            value, slope = _spline(potentials.of_cosines, row, kind, (cosine + 1) * COSINE_BINS / 2)
            energy += value
            slope = slope * COSINE_BINS / 2 * inverse
            _add_gradient(gradient, i, C1S, i, FIRST_AXIS + kind, along, slope)
            _add_gradient(gradient, i, C1S, j, C1S, axis, slope)
            _add_gradient(gradient, i, C1S, j, C1S, along, -slope * cosine * inverse)
        own, other = _between(points, i, C1S, i, FIRST_AXIS + 2), _between(points, j, C1S, j, FIRST_AXIS + 2)
        value, slope = _spline(potentials.of_cosines, row, 3, (_dot(own, other) + 1) * COSINE_BINS / 2)
        energy += value
        _add_gradient(gradient, i, C1S, i, FIRST_AXIS + 2, other, slope * COSINE_BINS / 2)
        _add_gradient(gradient, j, C1S, j, FIRST_AXIS + 2, own, slope * COSINE_BINS / 2)
    return energy
