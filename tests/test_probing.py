"""What reactivities do to a fold, and what is reported of them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import stemloop
from helpers import CLOVERLEAF, TRNA, random_rna, rows
from stemloop.cli import main
from stemloop.formats.alphabet import encode
from stemloop.formats.dotbracket import parse_structure
from stemloop.formats.records import Record
from stemloop.predictors.loop.fit_probing import fit_probing_curves
from stemloop.predictors.probing import agreement, normalised
from stemloop.predictors.tvae.simulation import simulated_probing

IS_UNPAIRED = np.array([mark == "." for mark in CLOVERLEAF])
T_STEM = [*range(48, 53), *range(60, 65)]


@pytest.mark.parametrize("elsewhere", [np.full(len(TRNA), np.nan), 0.05 + 0.7 * IS_UNPAIRED])
def test_a_reactive_helix_opens_against_its_family(elsewhere):
    values = elsewhere.copy()
    values[T_STEM] = 2
    (folded,) = stemloop.fold(TRNA, reactivities=[values])
    assert {folded.structure[k] for k in T_STEM} == {"."}
    assert folded.structure[:30] == CLOVERLEAF[:30]


def test_a_trna_that_reacts_everywhere_is_no_cloverleaf():
    (folded,) = stemloop.fold(TRNA, reactivities=[[2.0] * len(TRNA)])
    assert folded.structure.count("(") <= 4


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0.1, 0.5, 2, np.nan])), min_size=1, max_size=30))
def test_agreement_is_the_area_under_the_roc_curve(bases):
    is_unpaired, values = map(np.array, zip(*bases, strict=True))
    found = agreement(encode("A" * len(bases)), values.astype(float), "shape", np.where(is_unpaired, -1, 0))
    has_value = ~np.isnan(values)
    if len(set(is_unpaired[has_value])) < 2:
        assert np.isnan(found)
    else:
        assert found == pytest.approx(roc_auc_score(is_unpaired[has_value], values[has_value]))


def test_raw_dms_rates_and_each_bases_own_rate_are_scaled_away():
    bases = encode(TRNA)
    ideal = 0.05 + 0.95 * IS_UNPAIRED
    raw = ideal * np.array([0.08, 0.04, 0.01, 0.02])[bases]
    assert normalised(bases, raw, "dms")[0] == pytest.approx(ideal)


def test_the_fit_uses_u_where_it_carries_signal_and_not_g_where_it_does_not():
    rng, records = np.random.default_rng(0), []
    for folded in stemloop.fold([random_rna(100, seed) for seed in range(60)], method="loop", samples=0):
        structure, is_g = parse_structure(folded.structure), encode(folded.sequence) == 2
        values = rng.exponential(np.where((structure < 0) | is_g, 0.5, 0.1))
        records.append(Record("", folded.sequence, structure, reactivity=values))
    *_, of_g, of_u = (curve.scores[0] - curve.scores[4] for curve in fit_probing_curves(records, "dms"))
    assert of_g < 0.25 < 1 < of_u


def test_simulated_data_is_about_as_good_as_real_data():
    """Published SHAPE and DMS profiles have an AUROC of 0.7 to 0.95."""
    rng, structure = np.random.default_rng(0), parse_structure(CLOVERLEAF)
    queries = [simulated_probing(TRNA, structure, rng) for _ in range(100)]
    assert 0.75 < np.nanmean([agreement(encode(TRNA), one.reactivity, one.probe, structure) for one in queries]) < 0.9


def test_tables_and_report_say_how_far_pairs_and_data_can_be_trusted(write, tmp_path, open_report):
    values = ",".join(["nan", *(f"{0.05 + 0.7 * free:.2f}" for free in IS_UNPAIRED[1:])])
    table = write("in.tsv", f"id\tsequence\treactivity\nphe\t{TRNA}\t{values}\npolyA\t{'A' * 30}\t\n")
    main(["fold", str(table), "--out", str(tmp_path / "out"), "--threads", "1"])
    trna, poly_a = rows(tmp_path / "out/structures.tsv")
    assert float(trna["pair_confidence"]) > 0.9
    assert float(trna["probing_agreement"]) > 0.95
    assert (float(poly_a["confidence"]) > 0.99, poly_a["pair_confidence"], poly_a["probing_agreement"]) == (
        True,
        "",
        "",
    )
    written = [row["reactivity"] for row in rows(tmp_path / "out/bases.tsv")]
    assert written == ["", *values.split(",")[1:], *[""] * 30]
    page = open_report(tmp_path / "out/report.html")
    assert "pairs to be right. Its agreement with the probing data is" in page.inner_text("#trust")
    page.get_by_text("polyA").click()
    assert page.inner_text("#trust").startswith("No pair is predicted.")
