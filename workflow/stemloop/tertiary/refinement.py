"""From a coarse model to all heavy atoms, with sound bonds, angles, chirality and puckers, and no clashes.

Each residue starts as the nucleotide of its template or motif, or else as an ideal one. Then every atom moves.
"""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path
from scipy.spatial import KDTree

from stemloop.formats.alphabet import Bases
from stemloop.formats.coordinates import ATOMS, C1S, C3S, C4S, C5S, O3S, O5S, Coordinates, N, P
from stemloop.tertiary.bodies import descend
from stemloop.tertiary.comparison import clashes
from stemloop.tertiary.conformers import (
    BONDS,
    HAS_ATOM,
    IDEAL,
    IS_BACKBONE,
    chi_atoms,
    dihedrals,
    places_of,
    puckers_of,
    with_bases,
)
from stemloop.tertiary.energy import Springs, Torsions, spring_energy, torsion_energy
from stemloop.tertiary.geometry import distances
from stemloop.tertiary.matches import Match
from stemloop.tertiary.nucleotides import BASE_ATOMS, RIGID_ATOMS, superpose
from stemloop.tertiary.pairing import Pairing
from stemloop.tertiary.restraints import Spring, as_springs

_PHOSPHATE = places_of("P OP1 OP2")
_RIBOSE = places_of("C1' C2' C3' C4' O4'")
_OP1, _OP2, _O4S = places_of("OP1 OP2 O4'")
_IS_POLAR = np.array([name[0] in "NO" and name != "N" for name in ATOMS])
# Å, from a residue to the next: the bond, and then the distances across its angles.
_LINK = {(O3S, P): 1.605, (C3S, P): 2.623, (O3S, O5S): 2.514, (O3S, _OP1): 2.489, (O3S, _OP2): 2.51}
_LONGEST_LINK = 2.0  # Å; a template's chain is broken where that bond is longer
# The torsions alpha, beta, gamma, epsilon, zeta and chi: each atom's residue, counted from the torsion's own; the
# atoms, where chi's last depends on the base; and the median in degrees for each pucker.
_ROTATABLE = (
    ((-1, 0, 0, 0), (O3S, P, O5S, C5S), (296, 298)),
    ((0, 0, 0, 0), (P, O5S, C5S, C4S), (171, 177)),
    ((0, 0, 0, 0), (O5S, C5S, C4S, C3S), (54, 56)),
    ((0, 0, 0, 1), (C4S, C3S, O3S, P), (211, 257)),
    ((0, 0, 1, 1), (C3S, O3S, P, O5S), (287, 179)),
    ((0, 0, 0, 0), (_O4S, C1S, N, N), (198, 237)),
)
_HYDROGEN_BONDS = {"GC": ("O6 N1 N2", "N4 N3 O2"), "AU": ("N6 N1", "O4 N3"), "GU": ("O6 N1", "N3 O2")}
_HYDROGEN_BOND = (2.8, 3.0)  # Å
_SOLVED_CONTACT = 3.4  # Å; polar atoms this near in a template keep their distance

# The closest that atoms come, in Å: two polar ones, which may share a hydrogen; one; none; and any three bonds apart.
_POLAR_CONTACT, _MIXED_CONTACT, _CARBON_CONTACT, _TORSION_CONTACT = 2.75, 3.15, 3.4, 2.6
_LISTED_WITHIN = 4.6  # Å; atoms that may come to touch before the list is made again

_BOND, _ANGLE, _PLANE = 150.0, 60.0, 10.0  # the stiffness of springs
_HAND, _RING, _SOLVED_TURN, _FREE_TURN = 80.0, 60.0, 4.0, 1.0  # of torsions
_HYDROGEN_BOND_STIFFNESS, _SOLVED_CONTACT_STIFFNESS = 4.0, 1.0
_TETHER = 0.15  # holds each base in place
_CLOSING = ((0.3, 60),)  # rounds, each with its stiffness of repulsion and its steps
_SETTLING = ((3.0, 50), (12.0, 60), (20.0, 80), (20.0, 60), (20.0, 40))
_MOST_STRETCH = 0.12  # Å


@cache
def _bonds_apart(base: int) -> NDArray[np.float64]:
    return shortest_path(BONDS[base], unweighted=True)


@cache
def _own_terms(pucker: int, base: int) -> tuple[Springs, Torsions]:
    """What holds one nucleotide in shape, as residue 0. Its rotatable bonds are left free."""
    ideal, apart = IDEAL[pucker, base], _bonds_apart(base)
    neighbours = [np.flatnonzero(row).tolist() for row in BONDS[base]]
    of_base = {N, *np.flatnonzero(HAS_ATOM[base] & ~IS_BACKBONE).tolist()}
    lengths = distances(ideal)
    springs = [
        (0, a, 0, b, lengths[a, b], lengths[a, b], {1: _BOND, 2: _ANGLE}.get(apart[a, b], _PLANE))
        for a, b in combinations(range(len(ATOMS)), 2)
        if apart[a, b] <= 2 or {a, b} <= of_base
    ]
    # An improper torsion keeps a centre's hand, or keeps it flat.
    fours = [(around[0], atom, *around[1:], _HAND) for atom, around in enumerate(neighbours) if len(around) == 3]
    for ring in (of_base, set(_RIBOSE)):
        for b, c in combinations(sorted(ring), 2):
            before, after = (sorted({*neighbours[one]} & ring - {other}) for one, other in ((b, c), (c, b)))
            if BONDS[base, b, c] and before and after:
                fours += [(a, b, c, after[0], _RING) for a in before]
    atoms, stiffness = np.array(fours)[:, :4].astype(np.int64), np.array(fours)[:, 4]
    return as_springs(springs), _as_torsions(np.zeros_like(atoms), atoms, dihedrals(ideal[atoms]), stiffness)


def _as_torsions(residues: NDArray, atoms: NDArray, angles: NDArray, stiffness: NDArray) -> Torsions:
    return Torsions(
        np.dstack([residues, atoms]).reshape(-1, 8), np.column_stack([np.cos(angles), np.sin(angles), stiffness])
    )


def _joined(parts: Sequence[tuple[NDArray, NDArray]], present: NDArray[np.bool_]) -> list[NDArray]:
    """Springs or torsions as one table, without those that name an atom that the model lacks."""
    atoms, values = map(np.vstack, zip(*parts, strict=True))
    kept = present[atoms[:, ::2], atoms[:, 1::2]].all(axis=1)
    return [atoms[kept], values[kept]]


def _in_residue(terms: tuple[NDArray, NDArray], residue: int) -> tuple[NDArray, NDArray]:
    return terms[0] + np.resize([residue, 0], terms[0].shape[1]), terms[1]


def _rotatable(bases: Bases) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The residues and the atoms, both [residue, torsion, 4]. Residues beyond the chain's ends are not left out."""
    offsets, atoms, _ = map(np.array, zip(*_ROTATABLE, strict=True))
    atoms = np.tile(atoms, (len(bases), 1, 1))
    atoms[:, -1, -1] = chi_atoms(bases)
    return np.arange(len(bases))[:, None, None] + offsets, atoms


def _borrowed(bases: Bases, donors: Sequence[Match]) -> tuple[Coordinates, NDArray[np.float64]]:
    """Each residue's nucleotide, anywhere in space, and [residue, torsion]: its donor's angles, or NaN."""
    nucleotides, angles = IDEAL[0, bases], np.full((len(bases), len(_ROTATABLE)), np.nan)
    residues, atoms = _rotatable(bases)
    for match in reversed(donors):
        places = match.places
        solved = np.full((len(bases) + 1, len(ATOMS), 3), np.nan)  # the last row stands for what is beyond either end
        solved[places] = with_bases(bases[places], match.bases, match.coordinates)
        own = dihedrals(solved[residues, atoms])
        is_broken = ~(np.linalg.norm(solved[:-1, O3S] - solved[1:, P], axis=1) < _LONGEST_LINK)
        own[is_broken, 3:5] = own[np.roll(is_broken, 1), 0] = np.nan
        whole = places[(np.isnan(solved[places, :, 0]) != HAS_ATOM[bases[places]]).all(axis=1)]
        nucleotides[whole], angles[whole] = solved[whole], own[whole]
    return nucleotides, angles


def _backbone_torsions(bases: Bases, puckers: NDArray, solved: NDArray) -> Torsions:
    residues, atoms = _rotatable(bases)
    medians = np.radians([own for _, _, own in _ROTATABLE]).T[puckers]
    inside = ((residues >= 0) & (residues < len(bases))).all(axis=2)
    angles, stiffness = (
        np.where(np.isnan(solved), medians, solved),
        np.where(np.isnan(solved), _FREE_TURN, _SOLVED_TURN),
    )
    return _as_torsions(residues[inside], atoms[inside], angles[inside], stiffness[inside])


def _springs_between(pairing: Pairing) -> Iterator[Spring]:
    """The bonds from residue to residue, and the hydrogen bonds of the pairs."""
    for i, j in enumerate(pairing.structure):
        for (a, b), length in _LINK.items() if i else ():
            yield i - 1, a, i, b, length, length, _BOND if (a, b) == (O3S, P) else _ANGLE
        if j >= 0 and (names := _HYDROGEN_BONDS.get("ACGUN"[pairing.bases[i]] + "ACGUN"[pairing.bases[j]])):
            for a, b in zip(*map(places_of, names), strict=True):
                yield i, a, j, b, *_HYDROGEN_BOND, _HYDROGEN_BOND_STIFFNESS


def _close_atoms(points: Coordinates, chosen: NDArray[np.bool_], reach: float) -> NDArray[np.int64]:
    """[pair, 4]: residue, atom, residue, atom, the earlier first."""
    atoms = np.argwhere(chosen)
    return atoms[KDTree(points[chosen]).query_pairs(reach, output_type="ndarray")].reshape(-1, 4)


def _solved_contacts(bases: Bases, donors: Sequence[Match], points: Coordinates) -> Iterator[Springs]:
    """Each residue's hydrogen bonds in its first donor, where the model has both atoms and they are near."""
    is_taken = np.zeros(len(bases), np.bool_)
    for match in donors:
        solved = match.coordinates
        shared = (IS_BACKBONE | (bases[match.places] == match.bases)[:, None]) & ~np.isnan(solved[..., 0])
        i, a, j, b = _close_atoms(solved, shared & _IS_POLAR, _SOLVED_CONTACT).T
        lengths = np.linalg.norm(solved[i, a] - solved[j, b], axis=1).clip(_POLAR_CONTACT)
        i, j = match.places[i], match.places[j]
        is_near = np.linalg.norm(points[i, a] - points[j, b], axis=1) < 2 * _SOLVED_CONTACT
        kept = is_near & (np.abs(j - i) > 1) & ~(is_taken[i] & is_taken[j])
        values = np.column_stack([lengths, lengths, np.full(len(i), _SOLVED_CONTACT_STIFFNESS)])
        yield Springs(np.column_stack([i, a, j, b])[kept], values[kept])
        is_taken[match.places] = True


def _repulsion(bases: Bases, points: Coordinates, present: NDArray[np.bool_], stiffness: float) -> Springs:
    """A spring with no upper bound between every two atoms that are near, and at least three bonds apart."""
    ends = _close_atoms(points, present, _LISTED_WITHIN)
    i, a, j, b = ends.T
    within = np.array([_bonds_apart(base) for base in range(len(BONDS))])
    across = within[bases[i], a, O3S] + 1 + within[bases[j], P, b]
    apart = np.select([i == j, i + 1 == j], [within[bases[i], a, b], across], np.inf)
    contacts = np.array([_CARBON_CONTACT, _MIXED_CONTACT, _POLAR_CONTACT])[_IS_POLAR[a].astype(int) + _IS_POLAR[b]]
    contacts = np.where(apart == 3, _TORSION_CONTACT, np.where(apart == 4, contacts.clip(max=3.0), contacts))
    values = np.column_stack([contacts, np.full(len(i), np.inf), np.full(len(i), stiffness)])
    return Springs(ends[apart > 2], values[apart > 2])


def _energy(springs: Springs, torsions: Torsions, anchors: Coordinates, variables: NDArray) -> tuple[float, NDArray]:
    points = variables.reshape(anchors.shape)
    gradient = np.zeros_like(points)
    strayed = points[:, BASE_ATOMS] - anchors[:, BASE_ATOMS]
    gradient[:, BASE_ATOMS] = 2 * _TETHER * strayed
    energy = spring_energy(points, gradient, springs) + torsion_energy(points, gradient, torsions)
    return energy + _TETHER * (strayed**2).sum(), gradient.ravel()


def _place_phosphate_oxygens(points: Coordinates) -> None:
    """OP1 and OP2 complete the tetrahedron around each phosphorus."""
    ideal = IDEAL[0, 0] - IDEAL[0, 0, P]
    fourth = -ideal[[O5S, _OP1, _OP2]].sum(axis=0)
    ester = np.array([fourth * _LINK[O3S, P] / np.linalg.norm(fourth), ideal[P], ideal[O5S]])
    found = np.stack([points[:-1, O3S], points[1:, P], points[1:, O5S]], axis=1)
    points[1:, [_OP1, _OP2]] = superpose(ester[None], found).apply(ideal[[_OP1, _OP2]])


def is_sound(bases: Bases, atoms: Coordinates) -> bool:
    """Strands that are tangled cannot be refined apart. They show as clashes or as stretched bonds."""
    i, a, b = np.nonzero(BONDS[bases])
    ideal = np.linalg.norm(IDEAL[0, bases[i], a] - IDEAL[0, bases[i], b], axis=1)
    errors = np.linalg.norm(atoms[i, a] - atoms[i, b], axis=1) - ideal
    links = np.linalg.norm(atoms[:-1, O3S] - atoms[1:, P], axis=1) - _LINK[O3S, P]
    return bool(np.nanmax(np.abs(np.append(errors, links))) < _MOST_STRETCH) and not clashes(atoms)


def all_atoms(pairing: Pairing, coarse: Coordinates, donors: Sequence[Match]) -> Coordinates:
    """The refined model, centred, with a free 5' hydroxyl. A residue takes the shape of its first donor."""
    bases = pairing.bases
    nucleotides, angles = _borrowed(bases, donors)
    puckers, present = puckers_of(nucleotides), HAS_ATOM[bases]
    present[0, _PHOSPHATE] = False
    start = np.nan_to_num(superpose(nucleotides[:, RIGID_ATOMS], coarse[:, RIGID_ATOMS]).apply(nucleotides))
    own = [_own_terms(*kind) for kind in zip(puckers.tolist(), bases.tolist(), strict=True)]
    springs, turns = ([_in_residue(terms[kind], i) for i, terms in enumerate(own)] for kind in (0, 1))
    springs += [as_springs(_springs_between(pairing)), *_solved_contacts(bases, donors, start)]
    turns.append(_backbone_torsions(bases, puckers, angles))

    def minimised(points: Coordinates, moving: NDArray[np.bool_], rounds: Sequence[tuple[float, int]]) -> Coordinates:
        torsions = Torsions(*_joined(turns, moving))
        for stiffness, steps in rounds:
            every = Springs(*_joined([*springs, _repulsion(bases, points, moving, stiffness)], moving))
            points = descend(partial(_energy, every, torsions, start), points, steps)[0]
        return points

    # The backbone closes without the phosphates' free oxygens, which could trap it on their wrong side.
    points = minimised(start, present & ~np.isin(ATOMS, ("OP1", "OP2")), _CLOSING)
    _place_phosphate_oxygens(points)
    points = minimised(points, present, _SETTLING)
    return np.where(present[..., None], points - points[present].mean(axis=0), np.nan)
