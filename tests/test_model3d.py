import gzip
import re
import runpy
import shutil
import subprocess
from itertools import combinations

import gemmi
import numpy as np
import pytest
from biotite import structure as biotite
from biotite.structure import info
from biotite.structure.io import load_structure
from scipy.spatial.transform import Rotation

from helpers import CLOVERLEAF, REPOSITORY, TRNA, pair_set, random_rna, rows, run_workflow, stemloop_command
from stemloop.cli import main
from stemloop.formats.alphabet import encode
from stemloop.formats.coordinates import C1S, Chain, read_chains, write_chain
from stemloop.formats.dotbracket import parse_structure
from stemloop.paths import BUNDLED_NETWORKS, TEMPLATE_LIBRARY
from stemloop.tertiary import bodies, comparison, refinement, restraints
from stemloop.tertiary.conformers import puckers_of
from stemloop.tertiary.library import read_library
from stemloop.tertiary.modelling import Evidence, build_models
from stemloop.tertiary.nucleotides import base_pairs
from stemloop.tertiary.pairing import Pairing
from stemloop.tertiary.predictor import GeometryModel


def model3d(source, out, *options):
    assert main(["model3d", str(source), "--out", str(out), "--threads", "1", "--starts", "2", *map(str, options)]) == 0
    return rows(out / "models.tsv")


@pytest.fixture(scope="module")
def trna(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trna")
    (folder / "in.dbn").write_text(f">trna <b>yeast</b>\n{TRNA}\n{CLOVERLEAF}\n")
    model3d(folder / "in.dbn", folder / "out", "--exclude", "1evv", "1FCW_A", "--models", 2)
    return folder / "out/trna.pdb"


def bent(points, seed):
    """The second half turned about the middle, with noise, and all of it moved."""
    rng, moved, middle = np.random.default_rng(seed), points.copy(), len(points) // 2
    pivot = points[middle].reshape(-1, 3)[0]
    moved[middle:] = (points[middle:] - pivot) @ Rotation.from_rotvec(rng.normal(0, 0.4, 3)).as_matrix() + pivot
    return (moved + rng.normal(0, 0.5, points.shape)) @ Rotation.random(rng=rng).as_matrix() + 9


def test_both_files_hold_a_sound_right_handed_model(trna):
    atoms, from_cif = (load_structure(path, extra_fields=["b_factor"]) for path in (trna, trna.with_suffix(".cif")))
    assert atoms.coord == pytest.approx(from_cif.coord, abs=1e-3)
    assert atoms.b_factor == pytest.approx(from_cif.b_factor)
    assert 20 < atoms.b_factor.min() < atoms.b_factor.max() < 100
    assert "".join(residue.name for residue in gemmi.read_structure(str(trna.with_suffix(".cif")))[0]["A"]) == TRNA
    backbone = atoms[np.isin(atoms.atom_name, ["P", "O5'", "C5'", "C4'", "C3'", "O3'"])].coord
    standard = np.tile([1.593, 1.44, 1.51, 1.524, 1.423, 1.607], len(TRNA))[:-1]  # Gelbin et al. 1996
    assert np.linalg.norm(np.diff(backbone, axis=0), axis=1) == pytest.approx(standard[1:], abs=0.05)
    sugars = atoms[atoms.atom_name == "C1'"].coord
    assert all(5 < np.degrees(biotite.dihedral(*sugars[k : k + 7 : 2])) < 70 for k in (0, 37, 60, 65))
    (chain,) = read_chains([trna])
    assert pair_set(base_pairs(encode(TRNA), chain.coordinates)) >= pair_set(parse_structure(CLOVERLEAF))
    assert comparison.clashes(chain.coordinates) == 0


def test_atoms_bonds_angles_and_hands_are_those_of_the_chemical_component_dictionary(trna):
    atoms = load_structure(trna)
    for residue in list(biotite.residue_iter(atoms))[1:]:
        ideal = info.residue(residue.res_name[0])
        ideal = ideal[(ideal.element != "H") & (ideal.atom_name != "OP3")]
        assert residue.atom_name.tolist() == ideal.atom_name.tolist()
        bonds = ideal.bonds.as_array()[:, :2]
        in_rings = bonds[(bonds > 2).all(axis=1)]  # the dictionary's phosphate carries protons
        assert biotite.index_distance(residue, in_rings) == pytest.approx(
            biotite.index_distance(ideal, in_rings), abs=0.1
        )
        for centre, name in enumerate(ideal.atom_name):
            around = ideal.bonds.get_bonds(centre)[0]
            angles = np.array([(a, centre, b) for a, b in combinations(around, 2)], int).reshape(-1, 3)
            if name not in ("P", "O5'") and len(angles):
                assert biotite.index_angle(residue, angles) == pytest.approx(
                    biotite.index_angle(ideal, angles), abs=0.2
                )
            if name in ("C1'", "C2'", "C3'", "C4'"):
                assert np.prod([np.linalg.det(own.coord[around] - own.coord[centre]) for own in (residue, ideal)]) > 0
        delta = np.degrees(
            biotite.dihedral(*(residue[residue.atom_name == n][0] for n in ("C5'", "C4'", "C3'", "O3'")))
        )
        assert 65 < delta < 100 or 125 < delta < 165  # C3'-endo or C2'-endo


def test_amber_takes_a_model_and_hardly_moves_it(write, tmp_path):
    pytest.importorskip("openmm")
    (row,) = model3d(write("in.fa", ">loop\nGGCACUUCGGUGCC\n"), tmp_path / "out")
    assert runpy.run_path(REPOSITORY / "benchmarks/amber.py")["minimised_shift"](tmp_path / "out/loop.pdb", 0) < 1
    # In a UUCG tetraloop, only the middle two sugars are C2'-endo.
    assert set() < {*np.flatnonzero(puckers_of(read_chains([tmp_path / "out/loop.pdb"])[0].coordinates))} <= {6, 7}
    assert row["motifs"] == "1"


def test_trna_takes_its_fold_from_relatives(trna):
    first, second = rows(trna.parent / "models.tsv")
    assert (first["basis"], second["rank"], second["file"]) == ("template", "2", "trna.rank2.pdb")
    assert "1EVV" not in first["template"]
    assert float(first["expected_tm"]) > 0.5
    (solved,) = (own for own in read_library(TEMPLATE_LIBRARY) if own.id == "1EVV_A")
    for name in ("trna.pdb", "trna.rank2.cif"):
        places = read_chains([trna.parent / name])[0].coordinates[:, C1S]
        assert comparison.rmsd(places, solved.coordinates[:, C1S]) < 3.5
        assert np.linalg.norm(places[18] - places[55]) == pytest.approx(10.5, abs=1)  # G19 pairs with C56


def test_the_energys_gradient_equals_finite_differences(monkeypatch):
    pairing = Pairing.certain(encode("GGACAUGGUCCGCAAAGCA"), parse_structure("((((...))))((...))."))
    errors = []

    def check(evaluate, start, steps):
        shape, start, direction = start.shape, start.ravel(), np.random.default_rng(0).normal(0, 1e-6, start.size)
        change = (evaluate(start + direction)[0] - evaluate(start - direction)[0]) / 2
        errors.append(abs(evaluate(start)[1] @ direction / change - 1))
        return start.reshape(shape), 0.0

    monkeypatch.setattr(bodies, "descend", check)
    monkeypatch.setattr(refinement, "descend", check)
    next(build_models(Evidence(pairing, (), ()), GeometryModel.load(BUNDLED_NETWORKS["geometry"]), 1, 1, 0))
    assert len(errors) == 10
    assert max(errors) < 1e-3
    assert len([*restraints.coaxial_springs(pairing, 1)]) > 0


@pytest.mark.skipif(not shutil.which("TMscore"), reason="no TMscore on PATH")
@pytest.mark.parametrize("seed", range(3))
def test_scores_equal_the_tm_score_programs(trna, tmp_path, seed):
    native = read_chains([trna])[0].coordinates[:, C1S]
    model = bent(native, seed)
    for name, points in (("model", model), ("native", native)):
        lines = (f"ATOM  {k:5}  CA  GLY A{k:4}    {x:8.3f}{y:8.3f}{z:8.3f}\n" for k, (x, y, z) in enumerate(points, 1))
        (tmp_path / name).write_text("".join(lines))
    scale = 0.6 * (76 - 0.5) ** 0.5 - 2.5
    said = subprocess.check_output(["TMscore", "model", "native", "-d", f"{scale:.3f}"], cwd=tmp_path, text=True)
    theirs = [
        float(re.search(rf"(?m)^{name}[a-z ]*= *([\d.]+)", said)[1]) for name in ("RMSD", "TM-score", "GDT-TS-score")
    ]
    ours = [score(model, native) for score in (comparison.rmsd, comparison.tm_score, comparison.gdt_ts)]
    assert ours == pytest.approx(theirs, abs=0.015)


def test_clashes_equal_gemmis(trna, tmp_path):
    squeezed = read_chains([trna])[0].coordinates * 0.7
    write_chain(Chain("s", TRNA, squeezed), np.zeros(76), tmp_path / "s.pdb", tmp_path / "s.cif")
    structure, search = gemmi.read_structure(str(tmp_path / "s.pdb")), gemmi.ContactSearch(comparison.CLASH)
    search.ignore = gemmi.ContactSearch.Ignore.SameResidue
    contacts = search.find_contacts(gemmi.NeighborSearch(structure[0], structure.cell, 5).populate())
    apart = [abs(one.partner1.residue.seqid.num - one.partner2.residue.seqid.num) for one in contacts]
    assert comparison.clashes(squeezed.round(3)) == sum(steps > 1 for steps in apart) > 0


def test_pairs_of_solved_structures_agree_with_biotites(data, tmp_path):
    shared = ours = theirs = 0
    for name in ("PZ9", "PZ18", "PZ25"):
        (path := tmp_path / f"{name}.pdb").write_bytes(
            gzip.decompress((data / f"tertiary/rna3d_test/{name}.pdb.gz").read_bytes())
        )
        atoms, (chain,) = load_structure(path), read_chains([path])
        found = biotite.base_pairs(atoms)
        found = found[biotite.base_pairs_glycosidic_bond(atoms, found) == biotite.GlycosidicBond.CIS]
        pairs = biotite.get_residue_positions(atoms, found.ravel()).reshape(-1, 2)
        # Biotite needs hydrogens to tell a pair's edges, so the Watson-Crick ones are known by their middle atoms.
        middles = atoms[atoms.atom_name == np.where(np.isin(atoms.res_name, ["A", "G"]), "N1", "N3")].coord
        pairs = pairs[biotite.distance(middles[pairs[:, 0]], middles[pairs[:, 1]]) < 4]
        expected = {
            (min(pair), max(pair))
            for pair in pairs.tolist()
            if {chain.sequence[k] for k in pair} in ({*"AU"}, {*"GC"}, {*"GU"})
        }
        own = pair_set(base_pairs(encode(chain.sequence), chain.coordinates))
        shared, ours, theirs = shared + len(own & expected), ours + len(own), theirs + len(expected)
    assert shared / (ours * theirs) ** 0.5 > 0.95


def test_ermsd_equals_barnabas(data):
    """The value is from barnaba 0.1.9, on the same two files."""
    one, other = read_chains(data / f"tertiary/rna3d_test/{name}.pdb.gz" for name in ("R1189", "R1190"))
    assert comparison.ermsd(encode(one.sequence), one.coordinates, other.coordinates) == pytest.approx(1.0876, abs=1e-3)


def test_a_template_guides_a_relative_and_a_native_only_scores(trna, write, tmp_path, open_report):
    relative = "GGG" + TRNA[:33] + "GCC" + TRNA[36:]
    source = write("in.fa", f">../trna\n{relative}\n>stranger\n{random_rna(40, 1)}\n")
    native = shutil.copy(trna.with_suffix(".cif"), tmp_path / "_TRNA.cif")
    guided, stranger = model3d(source, tmp_path / "out", "--templates", trna, "--natives", native)
    assert (guided["file"], guided["template"][:6], guided["compared"]) == ("_trna.pdb", "trna_A", "76")
    assert float(guided["tm_score"]) > 0.8
    assert (stranger["template"], stranger["tm_score"], stranger["pairs_from"]) == ("", "", "predicted")
    assert (stranger["basis"], float(stranger["expected_tm"]) < 0.4) == ("sketch", True)
    page = open_report(tmp_path / "out/report.html")
    assert page.inner_text("#about").startswith("Built on trna_A")
    spreads = np.std(page.evaluate("['x', 'y', 'z'].map((axis) => view.querySelector('.plot').data[1][axis])"), axis=1)
    assert spreads.argmin() == 2  # it is first seen along z
    page.select_option("#colour", "template")
    assert page.text_content("#view .cbtitle") == "Within a template"
    page.get_by_label("Find residue").fill("5")
    page.get_by_label("Find residue").press("Enter")
    assert page.inner_text("#residue").startswith("C5 pairs with G74")


def test_an_alignment_lends_its_pairs(write, tmp_path):
    own, rows_ = "GGAUC-AAAAGAUCCAAA", ("GGCGCAGAAAGCGCCAAA", "GCCGGAGCAACCGGCAAA", "CCGCCAGAGAGGCGGAAA")
    alignment = write("a.afa", "".join(f">r{k}\n{row}\n" for k, row in enumerate((own, *rows_))))
    (row,) = model3d(
        write("in.fa", own.replace("-", "")), tmp_path / "out", "--alignments", alignment, "--network", "none"
    )
    assert (row["pairs_from"], row["structure"]) == ("alignment", "(((((....)))))...")


def test_too_long_is_refused(write, tmp_path):
    done = stemloop_command("model3d", write("long.fa", random_rna(1001, 0)), "--out", tmp_path / "out")
    assert done.stderr == "stemloop: error: record 'long' has 1,001 bases; model3d takes 4 to 1,000\n"


def test_a_network_trains_on_a_users_folder(trna, tmp_path):
    (tmp_path / "solved").mkdir()
    for path in (trna.with_suffix(".cif"), REPOSITORY / "tests/stored/hairpin.pdb"):
        shutil.copy(path, tmp_path / "solved")
    run_workflow(tmp_path, {"fit_geometry": {"data": "solved", "steps": 12, "validate_every": 6, "blocks": 1}})
    curve = rows(tmp_path / "results/fit_geometry/curves.tsv")
    assert float(curve[1]["training"]) < float(curve[0]["training"])
    assert GeometryModel.load(tmp_path / "results/fit_geometry/geometry.safetensors").notes["trained_on"] == 1
