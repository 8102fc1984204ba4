"""The states of an ensemble, and what variants and other reactivities change."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stemloop
from helpers import CLOVERLEAF, TRNA, pair_set, random_rna, rows, run_workflow
from stemloop.formats.records import Record
from stemloop.formats.variants import parse_variant

# Each can form either of two hairpins, which share a strand.
SWITCHES = ["GACCGGAAGGUCCGCCUUCC", "GCGACUGUUCGCAGUCGCUUCGGCGACUG", "CAGUGGCAGAAAUGCCACUGGAAACAGUGGCA"]
HAIRPIN = "AAACAAGACUGCUUCGGCAGUCAAACAAA"


def balanced(sequence):
    """Reactivities that bring a switch's two hairpins within a factor of three of each other."""
    for value in np.linspace(0, 1.5, 16):
        for end in (slice(0, 3), slice(-3, None)):
            reactivity = np.full(len(sequence), np.nan)
            reactivity[end] = value
            how = {"method": "loop", "reactivities": [reactivity], "rescale_reactivities": False}
            paired = 1 - stemloop.fold(sequence, samples=0, **how)[0].pairs.unpaired
            if min(paired[2], paired[-3]) > 0.3:
                return how
    raise AssertionError(sequence)


@pytest.mark.parametrize("sequence", SWITCHES)
@pytest.mark.parametrize("samples", [20, 1000])
def test_a_switch_has_its_two_states_in_the_exact_shares(sequence, samples):
    (rna,) = stemloop.fold(sequence, samples=samples, **balanced(sequence))
    first, second = rna.states
    assert not pair_set(first.partners) & pair_set(second.partners)
    for state in rna.states:
        # The two exclude each other, so a state's exact share is the probability of its helix.
        helix = max(state.helices, key=lambda own: own.pairs)
        exact = max(rna.pairs.dense()[helix.first - 1 + k, helix.last - 1 - k] for k in range(helix.pairs))
        assert state.share == pytest.approx(exact, abs=0.1)


@pytest.mark.parametrize("samples", [20, 1000])
def test_one_fold_is_one_state(samples):
    trna, hairpin, unfolded = stemloop.fold([TRNA, HAIRPIN, "A" * 40], samples=samples)
    assert [(state.share, state.structure) for state in trna.states] == [(1, CLOVERLEAF)]
    assert len(hairpin.states) == len(unfolded.states) == 1


def test_distant_parts_that_vary_by_themselves_make_no_states():
    sequence = ("A" * 30).join([SWITCHES[0]] * 150)
    (rna,) = stemloop.fold(sequence, method="loop", window=60)
    assert all(len(state.helices) <= 1 for state in rna.states)


@pytest.mark.parametrize("method", ["tvae", "loop", "vienna"])
def test_a_broken_hairpin_ranks_high_and_its_partner_restores_it(method):
    sequence = "AAAC" * 10 + "AGCUGGAAACAGCA" + "AAAC" * 10
    (rna,) = stemloop.fold(sequence, method=method, variants=["C43A", "c43a+G52U", "A2C"])
    broken, restored, harmless = rna.variants
    assert rna.structure.strip(".") == "((((....))))" and broken.structure.count("(") <= 2
    assert broken.rank <= broken.ranked / 10 and broken.ranked == 3 * len(sequence)
    assert [helix[:2] for helix in broken.helices_lost] == [(42, 53)]
    assert restored.structure == harmless.structure == rna.structure and not restored.helices_lost
    assert max(restored.change, harmless.change) < broken.change / 2
    assert broken.paired_after[42] < 0.3 < 0.7 < broken.paired_before[42]


def test_a_change_equals_the_difference_of_two_separate_folds():
    (rna,) = stemloop.fold(TRNA, method="loop", variants="all")
    assert [own.rank for own in sorted(rna.variants, key=lambda own: -own.change)] == [*range(1, 229)]
    own = next(own for own in rna.variants if own.variant == "G3C")
    before, after = (other.pairs for other in stemloop.fold([TRNA, "GCC" + TRNA[3:]], method="loop"))
    assert own.change == pytest.approx(np.abs(before.dense() - after.dense()).sum(), rel=1e-4)
    assert own.paired_after == pytest.approx(1 - after.unpaired)


def test_an_insertion_or_deletion_beside_a_helix_changes_no_helix():
    how = {"method": "loop", "rank_variants": False}
    inserted, deleted, removed = stemloop.fold(HAIRPIN, variants=["2_3insAAA", "2_3del", "7_12del"], **how)[0].variants
    for own in (inserted, deleted):
        assert own.change < 0.3 and own.helices_gained == own.helices_lost == [] and own.rank is None
    assert np.isnan(deleted.paired_after[1:3]).all()
    assert str(removed.helices_lost[0]) == "7-12/17-22"


def test_a_variant_of_a_long_rna_is_compared_around_its_place():
    sequence = "A" * 740 + HAIRPIN + "A" * 700
    (own,) = stemloop.fold(sequence, method="loop", samples=0, variants="749_752del")[0].variants
    assert (own.start, own.end, own.rank, own.ranked, str(own.helices_lost[0])[-4:]) == (601, 900, 1, 300, "-762")


@given(st.integers(0, 19), st.integers(1, 5), st.text("ACGU", min_size=1, max_size=4))
def test_each_way_to_write_a_variant_gives_the_edited_sequence(start, size, new):
    record = Record("a", sequence := random_rna(25, 0))
    a, b, old = start + 1, start + size, sequence[start : start + size]
    expected = {
        f"{old}{a}{new}": sequence[:start] + new + sequence[b:],
        f"r.{a}{old}>{new}".lower().replace("u", "t"): sequence[:start] + new + sequence[b:],
        f"{a}_{b}delins{new}": sequence[:start] + new + sequence[b:],
        f"{a}_{b}del": sequence[:start] + sequence[b:],
        f"Δ{a}-{b}": sequence[:start] + sequence[b:],
        f"{a}_{a + 1}ins{new}": sequence[:a] + new + sequence[a:],
    }
    for text, edited in expected.items():
        assert parse_variant(text, record).applied(record, 0, 25)[0].sequence == edited


@pytest.mark.parametrize(
    ("variant", "cause"),
    [
        ("G9U", "holds C, not G"),
        ("A99G", "outside"),
        ("C9", "not written as a variant"),
        ("C9G+9del", "overlap"),
        ("c.9C>T", "coding sequence"),
        ("1_29del", "leaves no base"),
        ("other:C9G", "no RNA has the id"),
    ],
)
def test_a_wrong_variant_is_refused(variant, cause):
    with pytest.raises(stemloop.InputError, match=cause):
        stemloop.fold(HAIRPIN, method="loop", variants=variant)


def test_the_config_gives_what_python_does(write, tmp_path):
    write("rnas.fa", f">hairpin one\n{HAIRPIN}\n>switch\n{SWITCHES[0]}\n")
    write("snps.csv", "My SNPs\r\nID;Variant\r\n\r\nhairpin;9C>G\r\n")
    profiles = {"free": [2.0] * 4 + [0.1] * 16, "bound": [0.1] * 16 + [2.0] * 4}
    for name, values in profiles.items():
        write(f"{name}/switch.shape", "".join(f"{k}\t{value}\n" for k, value in enumerate(values, 1)))
    shared = {"method": "loop", "accessibility": 4, "rescale_reactivities": False}
    files = {"inputs": "rnas.fa", "reactivities": "free", "other_reactivities": "bound", "variant_tables": "snps.csv"}
    run_workflow(tmp_path, {"fold": shared | files | {"variants": "switch:1del", "export": "svg"}})
    results = stemloop.fold(
        stemloop.read(tmp_path / "rnas.fa"),
        reactivities={"switch": profiles["free"]},
        other_reactivities={"switch": profiles["bound"]},
        variants=["switch:1del", "hairpin:9C>G"],
        **shared,
    )
    for table, column in (("variants", "change"), ("states", "share"), ("accessibility", "probability")):
        written = sorted(float(row[column]) for row in rows(tmp_path / f"results/fold/{table}.tsv"))
        assert written == sorted(results.to_frame(table)[column])
    ligand = results[1].variants[0]
    assert [*map(str, ligand.helices_gained + ligand.helices_lost)] == ["1-4/9-12", "5-10/15-20"]
    assert len([*(tmp_path / "results/fold/svg").glob("*.svg")]) == 2
