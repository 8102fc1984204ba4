"""RNA chains with coordinates: read from PDB, mmCIF or a packed .npz file, and written as PDB and mmCIF."""

import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import gemmi
import numpy as np
from numpy.typing import NDArray

from stemloop.formats.alphabet import clean_sequence
from stemloop.formats.suffixes import COORDINATE_SUFFIXES
from stemloop.formats.text import files_in, read_lines, uncompressed_name
from stemloop.runtime.errors import InputError, located

# N is the base's atom that joins the sugar: N9 of a purine, N1 of a pyrimidine. So only a purine has an N1 here.
COARSE_ATOMS = ("P", "C4'", "C1'", "N", "C2", "C4", "C6", "O5'", "C5'", "C3'", "O3'")
ATOMS = (
    *COARSE_ATOMS,
    "OP1",
    "OP2",
    "O4'",
    "C2'",
    "O2'",
    "N1",
    "O2",
    "N2",
    "N3",
    "O4",
    "N4",
    "C5",
    "O6",
    "N6",
    "N7",
    "C8",
)
# Places in ATOMS. S stands for the prime that marks an atom of the sugar.
P = ATOMS.index("P")
C4S = ATOMS.index("C4'")
C1S = ATOMS.index("C1'")
N = ATOMS.index("N")
C2 = ATOMS.index("C2")
C4 = ATOMS.index("C4")
C6 = ATOMS.index("C6")
O5S = ATOMS.index("O5'")
C5S = ATOMS.index("C5'")
C3S = ATOMS.index("C3'")
O3S = ATOMS.index("O3'")
_BACKBONE_ORDER = "P OP1 OP2 O5' C5' C4' O4' C3' O3' C2' O2' C1'"
_PURINE_ORDER = f"{_BACKBONE_ORDER} N9 C8 N7 C5 C6 O6 N6 N1 C2 N2 N3 C4"  # as the wwPDB lists them
_PYRIMIDINE_ORDER = f"{_BACKBONE_ORDER} N1 C2 O2 N3 C4 O4 N4 C5 C6"
_OLD_NAMES = {"O1P": "OP1", "O2P": "OP2"}

Coordinates = NDArray[np.float64]  # [residue, atom, 3], in Å; NaN where an atom is missing


@dataclass(frozen=True)
class Chain:
    id: str
    sequence: str
    coordinates: Coordinates
    source: str = ""  # its file's name, without the endings


def _places_of(is_purine: bool) -> dict[str, int]:
    """By an atom's name in a file: its place in ATOMS."""
    order, joining = (_PURINE_ORDER, "N9") if is_purine else (_PYRIMIDINE_ORDER, "N1")
    return {name: N if name == joining else ATOMS.index(name) for name in order.split()}


_PLACES = {is_purine: _places_of(is_purine) for is_purine in (False, True)}


def _nucleotide(residue: gemmi.Residue) -> tuple[str, NDArray] | None:
    """Its letter and atoms. A modified base goes by its parent, and a residue without a whole base is no nucleotide."""
    places: dict[str, list[float]] = {}
    for atom in residue:
        places.setdefault(_OLD_NAMES.get(atom.name, atom.name.replace("*", "'")), atom.pos.tolist())
    if not {"C1'", "C2", "C4", "C6"} <= places.keys():
        return None
    known = gemmi.find_tabulated_residue(residue.name)
    letter = known.one_letter_code.upper() if known and known.is_nucleic_acid() else "N"
    if letter not in "ACGUT":  # by the atoms that tell the four apart
        tells = {"A": "N6", "G": "O6", "C": "N4", "U": "O4"}
        letter = next((base for base, atom in tells.items() if atom in places), "N")
    atoms = np.full((len(ATOMS), 3), np.nan)
    for name, place in _PLACES["N9" in places].items():
        atoms[place] = places.get(name, np.nan)
    return letter.replace("T", "U"), atoms


def _read_structure(path: Path) -> Iterator[Chain]:
    text = "\n".join(read_lines(path))
    name = uncompressed_name(path)
    try:
        if name.suffix.lower() in (".cif", ".mmcif"):
            structure = gemmi.make_structure_from_block(gemmi.cif.read_string(text)[0])
        else:
            structure = gemmi.read_pdb_string(text)
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(f"not a readable PDB or mmCIF file ({error})") from None
    structure.merge_chain_parts()
    structure.remove_alternative_conformations()
    structure.setup_entities()
    for chain in structure[0] if len(structure) else ():
        if found := list(filter(None, map(_nucleotide, chain.get_polymer()))):
            letters, atoms = zip(*found, strict=True)
            yield Chain(f"{name.stem}_{chain.name}", "".join(letters), np.array(atoms), name.stem)


def _read_packed(path: Path) -> Iterator[Chain]:
    """Atoms are named as in ATOMS, and the coarse ones are enough. Chains marked `near_test` are left out."""
    try:
        with np.load(path) as packed:
            names = packed["atoms"].tolist()
            order = [names.index(name) if name in (*names, *COARSE_ATOMS) else -1 for name in ATOMS]
            atoms = np.pad(packed["coords"].astype(np.float64), [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)
            parts = np.split(atoms[:, order], packed["offsets"][1:-1])
            marked = packed.get("near_test", np.zeros(len(parts), np.bool_))
            rows = list(zip(packed["ids"].tolist(), packed["sequences"].tolist(), parts, marked, strict=True))
    except (KeyError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"not a packed set of chains ({error})") from None
    return (Chain(name, clean_sequence(text), part, name) for name, text, part, is_marked in rows if not is_marked)


def read_chains(inputs: Iterable[Path]) -> list[Chain]:
    """Every nucleic acid chain of the files' first models."""
    chains = []
    for path in files_in(inputs, COORDINATE_SUFFIXES):
        with located(path):
            found = list(_read_packed(path) if path.suffix.lower() == ".npz" else _read_structure(path))
            if not found:
                raise InputError("it holds no RNA chain")
        chains += found
    return chains


def write_chain(chain: Chain, confidence: NDArray, pdb: Path, mmcif: Path) -> None:
    """`confidence` goes into the B-factor column."""
    polymer = gemmi.Chain("A")
    for number, (letter, atoms) in enumerate(zip(chain.sequence, chain.coordinates, strict=True)):
        residue = gemmi.Residue()
        residue.name = letter if letter in "ACGU" else "N"
        residue.seqid = gemmi.SeqId(number + 1, " ")
        residue.het_flag = "A"
        for name, place in _PLACES[letter in "AG"].items():
            if np.isnan(atoms[place, 0]):
                continue
            atom = gemmi.Atom()
            atom.name = name
            atom.element = gemmi.Element(atom.name[0])
            atom.pos = gemmi.Position(*atoms[place].round(3))
            atom.occ = 1.0
            atom.b_iso = round(float(confidence[number]), 2)
            residue.add_atom(atom)
        polymer.add_residue(residue)
    structure = gemmi.Structure()
    model = gemmi.Model(1)
    model.add_chain(polymer)
    structure.add_model(model)
    structure.name = pdb.stem.encode("ascii", "replace").decode()
    structure.setup_entities()
    structure.entities[0].full_sequence = [residue.name for residue in polymer]
    structure.assign_label_seq_id()
    pdb.write_text(structure.make_pdb_string(gemmi.PdbWriteOptions(cryst1_record=False)), encoding="utf-8")
    groups = gemmi.MmcifOutputGroups(True, auth_all=True, cell=False, symmetry=False)
    mmcif.write_text(structure.make_mmcif_document(groups).as_string(), encoding="utf-8")
