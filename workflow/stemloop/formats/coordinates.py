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

# N is the base's atom that joins the sugar: N9 of a purine, N1 of a pyrimidine.
ATOMS = ("P", "C4'", "C1'", "N", "C2", "C4", "C6", "O5'", "C5'", "C3'", "O3'")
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
_ALONG_CHAIN = (P, O5S, C5S, C4S, C3S, O3S, C1S, N, C2, C4, C6)

Coordinates = NDArray[np.float64]  # [residue, atom, 3], in Å; NaN where an atom is missing


@dataclass(frozen=True)
class Chain:
    id: str
    sequence: str
    coordinates: Coordinates
    source: str = ""  # its file's name, without the endings


def _nucleotide(residue: gemmi.Residue) -> tuple[str, list[list[float]]] | None:
    """Its letter and atoms. A modified base goes by its parent, and a residue without a whole base is no nucleotide."""
    places: dict[str, list[float]] = {}
    for atom in residue:
        places.setdefault(atom.name.replace("*", "'"), atom.pos.tolist())
    places["N"] = places.get("N9", places.get("N1", [np.nan] * 3))
    if not {"C1'", "C2", "C4", "C6"} <= places.keys():
        return None
    known = gemmi.find_tabulated_residue(residue.name)
    letter = known.one_letter_code.upper() if known and known.is_nucleic_acid() else "N"
    if letter not in "ACGUT":  # by the atoms that tell the four apart
        tells = {"A": "N6", "G": "O6", "C": "N4", "U": "O4"}
        letter = next((base for base, atom in tells.items() if atom in places), "N")
    return letter.replace("T", "U"), [places.get(name, [np.nan] * 3) for name in ATOMS]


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
    """Chains marked `near_test` are left out."""
    try:
        with np.load(path) as packed:
            order = [packed["atoms"].tolist().index(name) for name in ATOMS]
            parts = np.split(packed["coords"][:, order].astype(np.float64), packed["offsets"][1:-1])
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
        for place in _ALONG_CHAIN:
            atom = gemmi.Atom()
            atom.name = ("N9" if letter in "AG" else "N1") if place == N else ATOMS[place]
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
