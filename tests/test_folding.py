"""`stemloop.fold`, with each method."""

import re

import numpy as np
import pytest
import RNA

import stemloop
from helpers import CLOVERLEAF, TRNA, crosses, pair_set, random_rna
from stemloop.formats.dotbracket import parse_structure
from stemloop.structure.metrics import f1

each_method = pytest.mark.parametrize("method", ["tvae", "loop", "vienna"])
SWITCH = "GGCGCGAAAACGCGCCAAAAGGCGCG"  # its middle pairs with either end
LEFT, RIGHT = "((((((....))))))..........", "..........((((((....))))))"


def agreement(predicted, known):
    return f1(parse_structure(predicted), parse_structure(known))


def test_trna_folds_into_the_cloverleaf():
    (folded,) = stemloop.fold({"phe": TRNA.lower().replace("u", "t")})
    assert (folded.id, folded.sequence, len(folded.samples)) == ("phe", TRNA, 20)
    assert agreement(folded.structure, CLOVERLEAF) > 0.85


def test_a_long_variable_arm_folds_though_the_consensus_lacks_it():
    """Human tRNA-Ser, whose arm is GGGG UUU CCCC."""
    (folded,) = stemloop.fold("GUAGUCGUGGCCGAGUGGUUAAGGCGAUGGACUAGAAAUCCAUUGGGGUUUCCCCGCGCAGGUUCGAAUCCUGCCGACUACGCCA")
    assert {(44, 54), (45, 53), (46, 52)} <= pair_set(parse_structure(folded.structure))


def test_every_type_ii_trna_has_its_arm(data):
    for folded in stemloop.fold(stemloop.read(data / "faults/type2_trnas.fa"), samples=0):
        assert len(re.findall(r"\(\(\([(.]*\.\)", folded.structure)) == 4, folded.id


def test_vienna_gives_viennas_probabilities_and_entropy():
    compound = RNA.fold_compound(TRNA)
    compound.pf()
    (folded,) = stemloop.fold(TRNA, method="vienna", gamma=2)
    assert folded.structure == compound.MEA(2.0)[0]
    assert folded.pairs.p == pytest.approx(np.array(compound.bpp())[folded.pairs.i + 1, folded.pairs.j + 1], abs=1e-6)
    assert folded.base_entropy == pytest.approx(compound.positional_entropy()[1:], abs=0.02)


@each_method
def test_short_and_ambiguous_sequences(method):
    sequences = ["A", "GC", "GGGNKXGAAACYRICCCC", "N" * 30]
    for folded in stemloop.fold(sequences, method=method):
        for structure in (folded.structure, *folded.samples):
            assert all(mark == "." for base, mark in zip(folded.sequence, structure, strict=True) if base not in "ACGU")


@each_method
def test_results_depend_on_the_seed_alone(method):
    sequences = [random_rna(90, seed) for seed in range(50)]
    first = stemloop.fold(sequences, method=method, samples=3)
    again = stemloop.fold(sequences[::-1], method=method, samples=3, threads=2)[::-1]
    assert [folded.samples for folded in first] == [folded.samples for folded in again]
    assert stemloop.fold(sequences[0], method=method, samples=3, seed=1)[0].samples != first[0].samples


@each_method
@pytest.mark.parametrize("target", [LEFT, RIGHT])
@pytest.mark.parametrize("scale", [1, 0.02])
def test_reactivities_choose_between_folds(method, target, scale):
    reactivity = [scale * (1.5 if mark == "." else 0) for mark in target]
    assert stemloop.fold(SWITCH, method=method, reactivities=[reactivity])[0].structure == target


@each_method
def test_missing_reactivities_say_nothing(method):
    plain = stemloop.fold(TRNA, method=method)[0].base_confidence
    for values, probe in (([-999] * 76, "shape"), ([None] * 76, "dms")):
        probed = stemloop.fold(TRNA, method=method, reactivities=[values], probe=probe)[0]
        assert probed.base_confidence == pytest.approx(plain, abs=1e-5)


@each_method
@pytest.mark.parametrize("decoder", ["gha", "mea"])
@pytest.mark.parametrize("window", [1000, 50])
def test_hard_constraints_hold_in_every_structure(method, decoder, window):
    marks = dict.fromkeys((26, 27, 28), "x") | {14: "|", 0: "(", 71: ")", 18: "[", 55: "]", 57: "(", 58: ")"}
    constraint = "".join(marks.get(k, ".") for k in range(len(TRNA)))
    (folded,) = stemloop.fold(TRNA, method=method, decoder=decoder, window=window, constraints=[constraint])
    for structure in (folded.structure, *folded.samples):
        partners = parse_structure(structure)
        assert {(0, 71), (18, 55), (57, 58)} <= pair_set(partners)
        assert structure[26:29] == "..."
        assert partners[14] >= 0
    assert folded.base_confidence[[0, 18, 26]] == pytest.approx(1)


@each_method
def test_an_impossible_constraint_is_an_error(method):
    with pytest.raises(stemloop.InputError, match="no structure satisfies"):
        stemloop.fold("AAAAAAAAAAAA", method=method, constraints=["|..........."])


@each_method
def test_windows_find_hairpins_wherever_the_cuts_fall(method):
    sequence = expected = ""
    for seed in range(12):
        stem = random_rna(12, seed, "GC")
        sequence += "N" * (60 + 3 * seed) + stem + "GAAA" + stem[::-1].translate(str.maketrans("GC", "CG"))
        expected += "." * (60 + 3 * seed) + "(" * 12 + "...." + ")" * 12
    (folded,) = stemloop.fold(sequence, method=method, window=80)
    assert agreement(folded.structure, expected) > 0.97
    assert min(agreement(sample, expected) for sample in folded.samples) > 0.85


@pytest.mark.parametrize("method", ["tvae", "loop"])
def test_stitched_ensembles_are_valid(method):
    (folded,) = stemloop.fold(random_rna(1500, 0), method=method, window=200, samples=5)
    assert folded.pairs.sum_by_base(folded.pairs.p).max() < 1 + 1e-9
    assert (folded.pairs.j - folded.pairs.i).max() < 200
    assert not any(crosses(pair_set(parse_structure(sample))) for sample in folded.samples)


def test_one_rnas_evidence_needs_no_outer_list():
    values, constraint = np.linspace(0, 2, len(TRNA)), "x" * 7 + "." * (len(TRNA) - 7)
    (bare,) = stemloop.fold(TRNA, method="loop", reactivities=values, constraints=constraint)
    (listed,) = stemloop.fold([TRNA], method="loop", reactivities=[values], constraints=[constraint])
    assert bare.confidence == listed.confidence != stemloop.fold(TRNA, method="loop")[0].confidence


def test_bad_calls_name_the_cause():
    for options, cause in (
        ({"sampels": 3}, "did you mean 'samples'"),
        ({"samples": -1}, "minimum"),
        ({"reactivities": [[0.1]]}, "1 reactivities for 76 bases"),
        ({"reactivities": [0.1]}, "1 reactivities for 76 bases"),
        ({"reactivities": 0.1}, "give a list"),
        ({"reactivities": {"sequence_1": 0.1}}, "record 'sequence_1'"),
        ({"constraints": [[".", "x"]]}, "is a list, not text"),
        ({"model": 3.5}, "fold.model"),
        ({"constraints": {"nobody": "..."}}, "no RNA has the id"),
    ):
        with pytest.raises(stemloop.InputError, match=cause):
            stemloop.fold(TRNA, **options)
    with pytest.raises(stemloop.InputError, match="the limit is 5,000,000"):
        stemloop.fold("A" * 5_000_001)
