"""The shape of a nucleotide and of an A-form helix, as medians over 1,675 Watson-Crick pairs in the wwPDB.

A residue's frame is that of its base pair: x points into the major groove, y towards its own sugar, z along its strand.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from stemloop.formats.alphabet import CAN_PAIR, Bases
from stemloop.formats.coordinates import C1S, C2, C3S, C4, C4S, C5S, C6, O3S, Coordinates, N
from stemloop.formats.dotbracket import PairTable
from stemloop.structure.decoders import gha
from stemloop.structure.pairs import MIN_SPAN
from stemloop.structure.probabilities import PairProbabilities

BASE_ATOMS = [C1S, N, C2, C4, C6]
RIGID_ATOMS = [*BASE_ATOMS, C4S, C5S, C3S, O3S]  # the phosphate swings freely

_PURINE = np.array(
    [
        [1.03, 9.11, 1.26],
        [-2.5, 7.5, 0.77],
        [-2.48, 5.29, 0.0],
        [-1.28, 4.45, 0.06],
        [-1.95, 0.99, -0.02],
        [-1.25, 3.08, 0.05],
        [0.4, 1.36, 0.12],
        [-0.23, 8.15, 1.25],
        [-1.51, 8.63, 0.91],
        [-2.63, 6.58, 1.96],
        [-3.43, 7.12, 2.99],
    ]
)
_PYRIMIDINE = _PURINE.copy()
_PYRIMIDINE[[C2, C4, C6]] = [[-1.42, 3.07, -0.04], [0.94, 2.83, 0.12], [-0.02, 5.0, 0.17]]
SHAPES = np.array([_PURINE, _PYRIMIDINE, _PURINE, _PYRIMIDINE, _PYRIMIDINE])  # by base

# From one pair to the next: a turn of 32.6° and a rise of 2.69 Å about the helix's axis.
_STEP = np.eye(4)
_STEP[:3, :3] = Rotation.from_rotvec([0, 0.1253, 0.5544]).as_matrix()
_STEP[:3, 3] = [0.645, -1.635, 3.128]
_TO_PARTNER = np.diag([1.0, -1, -1, 1])
_PAIR_SHIFT = 3.2  # Å, at most, between the frames of paired bases; wobble pairs shift by 2.3 Å
_PAIR_STAGGER = 2.0  # Å, at most, out of their plane
_PAIR_COSINE = 0.7  # at least, between their like axes


class Frames(NamedTuple):
    rotations: NDArray[np.float64]  # [..., 3, axis]
    origins: NDArray[np.float64]

    def apply(self, points: NDArray) -> NDArray[np.float64]:
        return points @ np.swapaxes(self.rotations, -1, -2) + self.origins[..., None, :]


def superpose(moving: NDArray, fixed: NDArray, weights: NDArray | None = None) -> Frames:
    """The rotations and shifts that bring each set of [..., point, 3] closest to its fixed one (Kabsch)."""
    shares = np.ones(moving.shape[-2]) if weights is None else weights
    shares = (shares / shares.sum(axis=-1, keepdims=True))[..., None]
    start, end = ((shares * points).sum(axis=-2, keepdims=True) for points in (moving, fixed))
    left, _, right = np.linalg.svd(np.swapaxes(shares * (fixed - end), -1, -2) @ (moving - start))
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    rotations = left @ right
    return Frames(rotations, (end - start @ np.swapaxes(rotations, -1, -2))[..., 0, :])


def frames_of(bases: Bases, coordinates: Coordinates, atoms: list[int] = RIGID_ATOMS) -> Frames:
    """For each residue, the rotation and shift that lay the ideal nucleotide on those `atoms` that are present."""
    known = coordinates[:, atoms]
    return superpose(SHAPES[bases][:, atoms], np.nan_to_num(known), ~np.isnan(known[..., 0]) + 1e-9)


def ideal_helix(bases: Bases, levels: NDArray, is_second_strand: NDArray) -> Coordinates:
    """Each residue in that pair of one A-form helix."""
    steps = np.array([np.linalg.matrix_power(_STEP, level) for level in levels])
    steps[is_second_strand] = steps[is_second_strand] @ _TO_PARTNER
    return Frames(steps[:, :3, :3], steps[:, :3, 3]).apply(SHAPES[bases])


def base_pairs(bases: Bases, coordinates: Coordinates) -> PairTable:
    """The Watson-Crick and wobble pairs of a 3D structure: bases that face each other and nearly share a frame."""
    rotations, origins = frames_of(bases, coordinates, BASE_ATOMS)
    shifts = np.linalg.norm(origins[:, None] - origins, axis=-1)
    i, j = np.nonzero(np.triu(CAN_PAIR[bases][:, bases] & (shifts < _PAIR_SHIFT), MIN_SPAN - 1))
    cosines = (rotations[i] * rotations[j]).sum(axis=1) * np.diag(_TO_PARTNER)[:3]
    stagger = np.abs(((origins[j] - origins[i]) * (rotations[i] - rotations[j])[..., 2] / 2).sum(axis=1))
    kept = (cosines.min(axis=1) > _PAIR_COSINE) & (stagger < _PAIR_STAGGER)
    fits = 1 / (1 + shifts[i, j] + stagger)
    return gha(PairProbabilities(len(bases), i.astype(np.int32), j.astype(np.int32), fits).select(kept), phi=-30)
