"""What the reports of `evaluate`, `tasks` and `embed` conclude, in a browser. The scores are made up."""

import json

import numpy as np
import pandas as pd
import pytest

from helpers import CLOVERLEAF, TRNA
from stemloop.formats.frames import write_frame
from stemloop.jobs.embed import report as embed_report
from stemloop.jobs.evaluate import report as evaluate_report
from stemloop.jobs.evaluate.files import EvaluateTables
from stemloop.jobs.tasks import report as tasks_report
from stemloop.jobs.tasks.files import TaskTables
from stemloop.structure import benchmark
from stemloop.structure.metrics import PairCounts
from stemloop.tasks import scoring
from stemloop.tasks.intervals import intervals
from stemloop.tasks.problem import Problem

CLASSES = ["<b>5S", *(f"a class with a long name, number {k}" for k in range(12))]


def write_record(folder, section, options, **facts):
    (folder / "run.json").write_text(json.dumps({"config": {"seed": 0, section: options}, "versions": {}, **facts}))
    return folder / "run.json"


def write_evaluation(folder, lead):
    rng, tables = np.random.default_rng(0), EvaluateTables.within(folder)
    references = pd.DataFrame({"id": [f"r{k}" for k in range(30)], "family": "", "length": 76, "identity": np.nan})
    f1, noise = rng.uniform(0.3, 0.6, 30), np.tile([0.1, -0.1], 15)
    others = dict.fromkeys(PairCounts._fields, 10) | {f"knot_{name}": np.nan for name in benchmark.METRICS}
    per_rna = pd.concat(
        references.assign(predictor=name, missing=False, structure=CLOVERLEAF, **others).assign(
            **dict.fromkeys(benchmark.METRICS, own)
        )
        for name, own in (("old", f1), ("<i>new", f1 + noise + lead))
    ).reset_index(drop=True)
    write_frame(per_rna, tables.per_rna)
    write_frame(references.assign(sequence=TRNA, structure=CLOVERLEAF), tables.references)
    write_frame(benchmark.summarise(per_rna, 0), tables.summary)
    write_frame(benchmark.compare(per_rna, 0), tables.comparisons)
    write_frame(benchmark.by_group(per_rna), tables.groups)
    write_frame(benchmark.f1_densities(per_rna), tables.densities)
    evaluate_report.write_report(folder / "report.html", write_record(folder, "evaluate", {"slip": False}), tables)
    return folder / "report.html"


def test_evaluate_names_a_winner_only_if_its_lead_is_significant(tmp_path, open_report):
    assert "&lt;i&gt;new is the most accurate" in write_evaluation(tmp_path, 0.2).read_text()
    page = open_report(write_evaluation(tmp_path, 0.01), width=380)
    assert page.inner_text("#finding").startswith("There is no clear winner. <i>new has a mean F1 of")
    assert "its lead over old, 0.010 (-0.0" in page.inner_text("#finding")
    assert page.locator("#comparisons td").all_text_contents()[:2] == ["<i>new", "old"]
    assert page.locator("#intervals .ytick text").all_text_contents() == ["old", "<i>new"]
    assert "INF: interaction network fidelity" in page.inner_text("#summary")
    by_rna = page.inner_text("#summary tbody")
    page.select_option("#average", "pooled")
    assert page.inner_text("#summary tbody") != by_rna
    assert "pooled" in page.text_content("#intervals .xtitle")
    assert page.get_by_text("nothing is pooled").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def guesses(problem, targets, skill, seed):
    scores = np.random.default_rng(seed).normal(size=(len(targets), len(problem.classes)))
    return scores + skill * np.eye(len(problem.classes))[targets]


@pytest.mark.parametrize("classes", [2, 5])
def test_a_tasks_margin_is_that_of_its_metrics_and_bases_of_one_rna_count_as_one(classes):
    problem, targets = Problem("site", CLASSES[:classes], False), np.arange(200) % classes
    scores = {"kept": guesses(problem, targets, 2, 0), "kmers": guesses(problem, targets, 0.5, 1)}
    called = {name: own.argmax(axis=1) for name, own in scores.items()}
    kept, kmers = (scoring.metrics(problem, targets, scores[name], called[name])["f1"] for name in scores)
    found = intervals(problem, targets, called, np.arange(200), "kept", 0)
    assert found["kept"]["low"] < kept < found["kept"]["high"]
    assert 0 < found["kmers"]["margin_low"] < found["kmers"]["margin"] == pytest.approx(kept - kmers)
    tenfold = {name: own.repeat(10) for name, own in called.items()}
    again = intervals(problem, targets.repeat(10), tenfold, np.arange(200).repeat(10), "kept", 0)
    assert again["kmers"] == pytest.approx(found["kmers"])


def test_a_lower_error_is_a_positive_margin():
    targets = np.arange(20.0)
    called = {"kept": targets + 1, "kmers": targets - 3}
    found = intervals(Problem("regression", [], False), targets, called, np.arange(20), "kept", 0)
    assert (found["kept"]["low"], found["kmers"]["margin"]) == pytest.approx((1, 2))


def test_a_task_of_many_classes_follows_back_and_forward(tmp_path, open_report):
    problem, targets, tables = Problem("sequence", CLASSES, False), np.arange(260) % 13, TaskTables.within(tmp_path)
    scores = {name: guesses(problem, targets, skill, 0) for name, skill in (("kept", 3), ("majority", 0), ("kmers", 2))}
    called = {name: own.argmax(axis=1) for name, own in scores.items()}
    limits = intervals(problem, targets, called, np.arange(260), "kept", 0)
    figures = [
        {"model": name, "rnas": 260, **scoring.metrics(problem, targets, scores[name], called[name])} for name in scores
    ]
    tested = [row | limits[row["model"]] | {"set": "test"} for row in figures]
    write_frame(pd.DataFrame([*tested, figures[0] | {"set": "validation", "model": "trees"}]), tables.metrics)
    write_frame(scoring.confusion(problem, targets, called["kept"]), tables.confusion)
    write_frame(scoring.curves(problem, targets, scores["kept"]), tables.curves)
    facts = {"task": "nrc", "classes": CLASSES, "weights": {"trees": 1}, "balance": False, "threshold": None}
    tasks_report.write_report(tmp_path / "report.html", write_record(tmp_path, "tasks", {}, similar=0, **facts), tables)

    page = open_report(tmp_path / "report.html", width=380)
    assert f"It beats the best baseline, kmers, by {limits['kmers']['margin']:.3f} (" in page.inner_text("#finding")
    assert page.locator("#classes td:first-child").all_text_contents() == CLASSES
    assert "<b>5S" in page.locator("#roc .legendtext").all_text_contents()
    assert len(set(page.evaluate("roc.querySelector('.plot').data.map((trace) => trace.line.color)"))) == 13 + 1
    page.select_option("#set", "validation")
    assert page.get_by_role("heading", name="The kept model, on the whole test set").is_visible()
    for move, name, model in ((page.go_back, "test", "kept"), (page.go_forward, "validation", "trees")):
        move()
        page.locator("#metrics").get_by_role("cell", name=model).wait_for()
        assert (page.input_value("#set"), page.text_content("#scores .xtitle")) == (name, f"F1: {name}")
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_embed_gives_the_real_count_of_pairs_and_each_rnas_neighbours(write, tmp_path, open_report):
    rnas = write("rnas.tsv", "id\tfamily\tlength\tx\ty\na\tt\t70\t0\t0\nb\tt\t71\t1\t1\n")
    neighbours = write("near.tsv", "id\trank\tneighbour\tsimilarity\tfamily\na\t1\tb\t0.9\tt\nb\t1\ta\t0.9\tt\n")
    columns = "feature\toverlap_ratio\tsame_pairs\tother_pairs\tsimilarity\tsame_family\tother_family"
    homology = write("homology.tsv", f"{columns}\nmean\t0.1\t4\t24\t0\t0\t1\nmean\t0.1\t4\t24\t1\t1\t0\n")
    record = write_record(tmp_path, "embed", {"map": True}, rnas=2, width=8, long=0, nearest_same_family=1)
    embed_report.write_report(tmp_path / "report.html", record, rnas, homology, neighbours)
    page = open_report(tmp_path / "report.html")
    assert "of 4 pairs of one family, and of 24 pairs of different families" in page.inner_text("#mean-caption")
    page.locator("#map .point").nth(1).click(force=True)
    page.get_by_role("heading", name="Nearest to b").wait_for()
    assert page.locator("#neighbours td").all_text_contents() == ["a", "t", "0.900"]
