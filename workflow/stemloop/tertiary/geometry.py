"""The distances and orientations between residues that the network predicts, and their bins."""

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import Bases
from stemloop.formats.coordinates import C1S, C2, C4S, Coordinates
from stemloop.tertiary.nucleotides import SHAPES, frames_of

SITES = (C1S, C4S, C2)  # a distance is measured between like atoms of each kind
# The direction from i's C1' to j's along each of i's axes, which tells a helix's hand; then between their z axes.
COSINES = 4
DISTANCE_BINS = 32
COSINE_BINS = 12
NEAREST = 3.0  # Å
FARTHEST = 100.0  # Å
# Bins are even in the distance's root, so they are finest at short range.
ROOT_STEP = (FARTHEST**0.5 - NEAREST**0.5) / DISTANCE_BINS
BIN_DISTANCES = (NEAREST**0.5 + ROOT_STEP * (np.arange(DISTANCE_BINS) + 0.5)) ** 2

# [i, j, site, bin] and [i, j, cosine, bin]
Distributions = tuple[NDArray[np.float32], NDArray[np.float32]]


def distances(points: NDArray) -> NDArray[np.float64]:
    """[point, ..., 3] to [i, j, ...]: the distance between every two points."""
    return np.linalg.norm(points[:, None] - points, axis=-1)


def binned_geometry(bases: Bases, coordinates: Coordinates) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """[i, j, site] and [i, j, cosine], of ideal nucleotides in the chain's frames, as a model is built of those."""
    frames = frames_of(bases, coordinates)
    atoms = frames.apply(SHAPES[bases])
    normals = frames.rotations[..., 2]
    lengths = distances(atoms[:, SITES])
    directions = (atoms[:, C1S] - atoms[:, None, C1S]) / np.maximum(lengths[..., :1], 1e-6)
    cosines = np.dstack([directions @ frames.rotations, normals @ normals.T])
    places = (np.sqrt(lengths) - NEAREST**0.5) / ROOT_STEP, (cosines + 1) / 2 * COSINE_BINS
    return places[0].clip(0, DISTANCE_BINS - 1).astype(np.uint8), places[1].clip(0, COSINE_BINS - 1).astype(np.uint8)
