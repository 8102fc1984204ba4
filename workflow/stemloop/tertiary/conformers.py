"""Nucleotides with all their heavy atoms, and the bonds between those.

The ideal ones fit the median distances in wwPDB entries of 2.5 Å or better. Each lies with N at the origin, C1' on the
negative x axis and its base in the xy plane, so any base fits any sugar.
"""

import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import Bases
from stemloop.formats.coordinates import ATOMS, C1S, C2, C3S, C4, C4S, C5S, O3S, Coordinates, N

_BACKBONE = {  # with a C3'-endo sugar, and with a C2'-endo one
    "P": ((-0.68, -5.202, -0.851), (-1.441, -4.953, 0.326)),
    "OP1": ((-1.621, -6.08, -1.59), (-2.634, -5.83, 0.29)),
    "OP2": ((0.764, -5.222, -1.189), (-0.338, -5.159, -0.642)),
    "O5'": ((-1.186, -3.697, -0.976), (-1.913, -3.438, 0.202)),
    "C5'": ((-2.539, -3.36, -0.698), (-2.952, -2.921, 1.03)),
    "C4'": ((-2.723, -1.862, -0.681), (-3.148, -1.444, 0.769)),
    "O4'": ((-1.933, -1.282, 0.389), (-1.926, -0.735, 1.116)),
    "C3'": ((-2.245, -1.123, -1.919), (-3.445, -1.089, -0.689)),
    "O3'": ((-3.181, -1.193, -2.982), (-4.33, 0.024, -0.742)),
    "C2'": ((-2.056, 0.288, -1.382), (-2.078, -0.677, -1.224)),
    "O2'": ((-3.296, 0.957, -1.229), (-2.129, 0.202, -2.328)),
    "C1'": ((-1.474, 0.0, 0.0), (-1.468, 0.0, 0.0)),
    "N": ((0.0, 0.0, 0.0), (0.0, 0.0, 0.0)),
}
_BASES = {  # x and y in A, C, G, U and an unknown base, which is a bare pyrimidine ring
    "N1": ((2.797, 2.882), None, (2.728, 2.864), None, None),
    "C2": ((1.497, 3.202), (0.667, 1.229), (1.408, 3.246), (0.64, 1.226), (0.667, 1.229)),
    "O2": (None, (0.001, 2.275), None, (0.041, 2.287), None),
    "N2": (None, None, (1.17, 4.566), None, None),
    "N3": ((0.434, 2.398), (2.021, 1.249), (0.393, 2.395), (2.011, 1.165), (2.021, 1.249)),
    "C4": ((0.813, 1.108), (2.705, 0.103), (0.81, 1.11), (2.792, 0.027), (2.705, 0.103)),
    "O4": (None, None, None, (4.018, 0.136), None),
    "N4": (None, (4.039, 0.174), None, None, None),
    "C5": ((2.108, 0.624), (2.052, -1.165), (2.099, 0.624), (2.057, -1.204), (2.052, -1.165)),
    "C6": ((3.144, 1.576), (0.711, -1.169), (3.177, 1.546), (0.719, -1.174), (0.711, -1.169)),
    "O6": (None, None, (4.392, 1.31), None, None),
    "N6": ((4.441, 1.257), None, None, None, None),
    "N7": ((2.114, -0.764), None, (2.102, -0.765), None, None),
    "C8": ((0.842, -1.083), None, (0.837, -1.09), None, None),
}
_LONGEST_BOND = 1.7  # Å
_SOUTH_DELTA = np.radians(115)  # the torsion δ is about 80° in a C3'-endo sugar, and 146° in a C2'-endo one


def _ideal(pucker: int, base: int) -> list[tuple[float, ...]]:
    return [
        _BACKBONE[name][pucker] if name in _BACKBONE else (*own, 0) if (own := _BASES[name][base]) else (np.nan,) * 3
        for name in ATOMS
    ]


IDEAL = np.array([[_ideal(pucker, base) for base in range(5)] for pucker in range(2)])  # [pucker, base, atom, 3]
HAS_ATOM = ~np.isnan(IDEAL[0, :, :, 0])  # [base, atom]
IS_BACKBONE = np.isin(ATOMS, list(_BACKBONE))  # [atom]; N counts, as every base has it in the same place
_LENGTHS = np.linalg.norm(IDEAL[0, :, :, None] - IDEAL[0, :, None], axis=-1)
BONDS = (_LENGTHS > 0) & (_LENGTHS < _LONGEST_BOND)  # [base, atom, atom]


def places_of(names: str) -> list[int]:
    return [ATOMS.index(name) for name in names.split()]


def dihedrals(points: NDArray) -> NDArray[np.float64]:
    """[..., 4, 3] to the angle about the middle two points, in radians."""
    first, axis, last = np.moveaxis(np.diff(points, axis=-2), -2, 0)
    after = np.cross(axis, last)
    sine = np.linalg.norm(axis, axis=-1) * (first * after).sum(axis=-1)
    return np.arctan2(sine, (np.cross(first, axis) * after).sum(axis=-1))


def puckers_of(coordinates: Coordinates) -> NDArray[np.int64]:
    """[residue]: 1 for a C2'-endo sugar, and else 0."""
    return (np.abs(dihedrals(coordinates[:, [C5S, C4S, C3S, O3S]])) > _SOUTH_DELTA).astype(np.int64)


def chi_atoms(bases: Bases) -> NDArray[np.int64]:
    """[residue]: the base's atom that ends the glycosidic torsion χ."""
    return np.where(np.isin(bases, (0, 2)), C4, C2)


def with_bases(bases: Bases, solved_bases: Bases, solved: Coordinates) -> Coordinates:
    """Solved nucleotides, each with the wanted base in the plane of its own."""
    x = solved[:, N] - solved[:, C1S]
    z = np.cross(x, solved[np.arange(len(bases)), chi_atoms(solved_bases)] - solved[:, N])
    axes = np.stack([x, np.cross(z, x), z], axis=1)
    axes /= np.linalg.norm(axes, axis=2, keepdims=True) + 1e-9
    return np.where(IS_BACKBONE[:, None], solved, IDEAL[0, bases] @ axes + solved[:, [N]])
