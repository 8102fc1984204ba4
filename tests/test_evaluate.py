from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from helpers import REPOSITORY, as_table, crosses, pair_set, pair_tables, rows, run_workflow
from stemloop.cli import main
from stemloop.structure.metrics import PairCounts, count_pairs, crossing_pairs, scores


@given(pair_tables(20), st.randoms())
def test_scores_equal_scikit_learns(reference, random):
    known = sorted(pair_set(reference))
    free = [k for k, partner in enumerate(reference) if partner < 0]
    predicted = random.sample(known, len(known) // 2) + list(zip(free[::2], free[1::2], strict=False))
    assume(known and predicted)
    truth, guess = ([pair in pairs for pair in combinations(range(len(reference)), 2)] for pairs in (known, predicted))
    ours = scores(PairCounts(*count_pairs(as_table(predicted, len(reference)), reference)))
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(truth, guess, average="binary")
    expected = [precision, recall, f1, metrics.matthews_corrcoef(truth, guess), (precision * recall) ** 0.5]
    assert list(ours.values()) == pytest.approx(expected)


@given(pair_tables(), st.integers(0, 99))
def test_slip_and_crossing_pairs_equal_brute_force(reference, seed):
    order = np.random.default_rng(seed).permutation(len(reference))
    predicted, known = as_table(zip(order[::2], order[1::2], strict=False), len(order)), pair_set(reference)
    near = sum(any(abs(i - k) + abs(j - m) <= 1 for k, m in known) for i, j in pair_set(predicted))
    assert count_pairs(predicted, reference, slip=True)[1] == near
    assert pair_set(crossing_pairs(reference)) == {a for a in known if any(crosses([a, b]) for b in known)}


def test_files_are_scored_and_a_missing_prediction_is_a_failure(write, tmp_path, open_report):
    known = {
        "<b>": ("GGGAAGGACCCAAACC", "(((..[[.)))...]]"),
        "NA": ("GGGGAAAACCCC", "((((....))))"),
        "001": ("AAAAAA", "......"),
    }
    references = write(
        "known.dbn", "".join(f">{name}\n{sequence}\n{structure}\n" for name, (sequence, structure) in known.items())
    )
    tool = write(
        "tool.csv",
        "name,sequence,structure\nother id,ggggaaaacccc,((........))\n<b>,GGGAAGGACCCAAACC,(((.....))).....\n",
    )
    out, training = tmp_path / "out", write("train.fa", ">t\nGGGGAAAACCCA\n")
    assert (
        main(map(str, ["evaluate", references, "--predictors", tool, references, "--training", training, "--out", out]))
        == 0
    )

    scored = [row for row in rows(out / "per_rna.tsv") if row["predictor"] == "tool"]
    assert [(row["id"], float(row["f1"]), row["missing"]) for row in scored] == [
        ("<b>", 0.75, "False"),
        ("NA", pytest.approx(2 / 3), "False"),
        ("001", 0, "True"),
    ]
    summary = {
        row["average"]: float(row["value"])
        for row in rows(out / "summary.tsv")
        if (row["predictor"], row["metric"]) == ("tool", "f1")
    }
    assert summary == pytest.approx({"mean": (0.75 + 2 / 3) / 3, "pooled": 10 / 14}, abs=1e-5)
    groups = {row["group"]: float(row["f1"]) for row in rows(out / "groups.tsv") if row["predictor"] == "tool"}
    assert [groups[name] for name in ("RNAs with", "the crossing pairs alone", "90% and over")] == pytest.approx(
        [0.75, 0, 2 / 3], abs=1e-5
    )

    page = open_report(out / "report.html", 380)
    assert (page.locator("#name").text_content(), page.locator("#drawings svg").count()) == ("<b>", 3)
    page.get_by_role("cell", name="001").click()
    assert "No prediction" in page.locator("#drawings").text_content()
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_the_statistics_equal_scipys_and_fold_chains_into_evaluate(tmp_path):
    known = str(REPOSITORY / "resources/example/families.tsv")
    run_workflow(
        tmp_path,
        {
            "fold": {"inputs": known, "method": "loop"},
            "evaluate": {"references": known, "predictors": ["loop", "vienna_mfe", "fold"]},
        },
    )
    results = tmp_path / "results/evaluate"
    loop, mfe, fold = np.array([float(row["f1"]) for row in rows(results / "per_rna.tsv")]).reshape(3, -1)
    assert np.array_equal(loop, fold)
    compared, gaps = rows(results / "comparisons.tsv")[0], loop - mfe
    interval = stats.bootstrap([gaps], np.mean, method="percentile", rng=0).confidence_interval
    assert [float(compared["low"]), float(compared["high"])] == pytest.approx(interval, abs=0.004)
    assert float(compared["cohens_d"]) == pytest.approx(
        stats.ttest_rel(loop, mfe).statistic / len(gaps) ** 0.5, rel=1e-3
    )
    assert float(compared["p"]) == pytest.approx(stats.wilcoxon(loop, mfe).pvalue, rel=0.1)


def test_viennas_mfe_has_its_known_score_on_the_pdb_set(data, tmp_path, capsys):
    main(
        ["evaluate", str(data / "structure/pdb_sinc_test.tsv.gz"), "--predictors", "vienna_mfe", "--out", str(tmp_path)]
    )
    assert "vienna_mfe: F1 0.657" in capsys.readouterr().out
