"""Minimising an energy by moving groups of residues as rigid bodies."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from stemloop.runtime.jit import kernel
from stemloop.tertiary.energy import cross

Energy = Callable[[NDArray, NDArray], float]  # of points, adding to their gradient


@kernel
def _place(local: NDArray, bodies: NDArray, moves: NDArray, points: NDArray) -> None:
    """Fill `points` from `local`, both [residue, point, 3]; the latter lie around their body's centre.

    `moves` is [body, 7]: a shift in Å, and then a quaternion of any length.
    """
    for residue, body in enumerate(bodies):
        w, axis = moves[body, 3], (moves[body, 4], moves[body, 5], moves[body, 6])
        scale = 2 / (w * w + axis[0] ** 2 + axis[1] ** 2 + axis[2] ** 2)
        for point in range(local.shape[1]):
            once = cross(axis, (local[residue, point, 0], local[residue, point, 1], local[residue, point, 2]))
            twice = cross(axis, once)
            for k in range(3):
                points[residue, point, k] = moves[body, k] + local[residue, point, k] + scale * (w * once[k] + twice[k])


@kernel
def _move_gradient(points: NDArray, gradient: NDArray, bodies: NDArray, moves: NDArray) -> NDArray:
    """[body, 7]: the gradient by each body's move, from that by the points, [residue, point, 3]."""
    result = np.zeros_like(moves)
    torques = np.zeros((len(moves), 3))
    for residue, body in enumerate(bodies):
        for point in range(points.shape[1]):
            place = points[residue, point]
            pull = gradient[residue, point]
            arm = (place[0] - moves[body, 0], place[1] - moves[body, 1], place[2] - moves[body, 2])
            torque = cross(arm, (pull[0], pull[1], pull[2]))
            for k in range(3):
                result[body, k] += pull[k]
                torques[body, k] += torque[k]
    for body, move in enumerate(moves):
        turn = torques[body]
        scale = 2 / (move[3:] ** 2).sum()
        sideways = cross((turn[0], turn[1], turn[2]), (move[4], move[5], move[6]))
        for k in range(3):
            result[body, 3] -= scale * turn[k] * move[4 + k]
            result[body, 4 + k] = scale * (move[3] * turn[k] + sideways[k])
    return result


def descend(
    value_and_gradient: Callable[[NDArray], tuple[float, NDArray]], start: NDArray, steps: int
) -> tuple[NDArray, float]:
    """A local minimum, in the shape of `start`, and its value. L-BFGS-B gives the function flat arrays."""
    found = minimize(
        value_and_gradient, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": steps, "ftol": 1e-7}
    )
    return found.x.reshape(start.shape), float(found.fun)


def move_bodies(points: NDArray, bodies: NDArray, energy: Energy, steps: int) -> tuple[NDArray, float]:
    """The points after minimising, and their energy. `bodies` numbers each residue's body from 0."""
    sizes = np.bincount(bodies)
    centres = np.array([np.bincount(bodies, own) for own in points.mean(axis=1).T]).T / sizes[:, None]
    local = points - centres[bodies, None]
    placed = np.empty_like(points)
    radii = np.sqrt(np.bincount(bodies, (local**2).sum(axis=2).mean(axis=1)) / sizes)
    # In these units, a step of any variable moves about as many atoms about as far.
    units = np.repeat([np.ones(len(sizes)), 0.4 / radii], [3, 4], axis=0).T / np.sqrt(sizes)[:, None]

    def evaluate(variables: NDArray) -> tuple[float, NDArray]:
        moves = variables.reshape(units.shape) * units
        gradient = np.zeros_like(placed)
        _place(local, bodies, moves, placed)
        return energy(placed, gradient), (_move_gradient(placed, gradient, bodies, moves) * units).ravel()

    found, value = descend(evaluate, np.hstack([centres, np.tile([1, 0, 0, 0], (len(sizes), 1))]) / units, steps)
    _place(local, bodies, found * units, placed)
    return placed, value
