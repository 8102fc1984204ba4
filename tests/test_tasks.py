import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from helpers import random_rna, rows
from stemloop.datasets.similarity import close_neighbours, nearest_neighbours
from stemloop.datasets.words import Joined, word_vectors
from stemloop.formats.alphabet import encode
from stemloop.formats.labelled import read_labelled
from stemloop.jobs.tasks.data import check_overlap
from stemloop.jobs.tasks.files import TaskTables
from stemloop.jobs.tasks.fit import fit
from stemloop.jobs.tasks.job import TasksJob
from stemloop.jobs.tasks.report import write_report
from stemloop.jobs.tasks.score import score
from stemloop.paths import LOOP_MODEL
from stemloop.runtime.config import resolve_section
from stemloop.runtime.errors import InputError
from stemloop.runtime.files import Folders
from stemloop.tasks.coding import coding_stretches, reading_frames
from stemloop.tasks.problem import Problem
from stemloop.tasks.trees import _add_leaves, as_arrays

SEQUENCES = st.lists(st.text("ACGUN", min_size=1, max_size=90), min_size=1, max_size=4)


def table(labels, sequences):
    return "id\tlabel\tsequence\n" + "".join(
        f"r{k}\t{a}\t{b}\n" for k, (a, b) in enumerate(zip(labels, sequences, strict=True))
    )


def options_of(**task):
    keys = {key: str(value) if key in ("train", "test") else value for key, value in task.items()}
    return TasksJob.of(resolve_section("tasks", {"t": keys}), 0, Folders.of("tasks")).options["t"]


def run_task(folder, **task):
    """The steps of the workflow. Returns the kept model's test figures."""
    options, model, tables = options_of(**task), folder / "model.safetensors", TaskTables.within(folder)
    files = {name: folder / f"{name}.tsv" for name in ("validation", "overlap", "predictions")}
    check_overlap(files["overlap"], options)
    fit(LOOP_MODEL, model, files["validation"], folder, options, "code", 1)
    score(model, tables=tables, record=folder / "run.json", task="t", options=options, threads=1, **files)
    write_report(folder / "report.html", folder / "run.json", tables)
    return {(row["set"], row["model"]): row for row in rows(folder / "metrics.tsv")}


@given(SEQUENCES, st.sampled_from([(0,), (0, 1, 2), (0, 2, 3)]), st.sampled_from([1, 3]))
def test_word_vectors_equal_counting(sequences, offsets, step):
    profiles = word_vectors(Joined.of([*map(encode, sequences)]), offsets, step=step).toarray()
    for text, profile in zip(sequences, profiles, strict=True):
        words = ["".join(text[start + k] for k in offsets) for start in range(0, len(text) - offsets[-1], step)]
        counts = Counter(int(word.translate(str.maketrans("ACGU", "0123")), 4) for word in words if "N" not in word)
        assert profile**2 == pytest.approx([counts[k] / max(counts.total(), 1) for k in range(len(profile))], abs=1e-6)


@given(
    st.lists(
        st.lists(st.sampled_from(["AUG", "UAA", "UGA", "C", "GG", "N"]), min_size=1).map("".join),
        min_size=1,
        max_size=3,
    )
)
def test_reading_frames_equal_a_regular_expressions(sequences):
    for text, frames in zip(sequences, reading_frames(Joined.of([*map(encode, sequences)])), strict=True):
        longest = [
            max(map(len, re.findall(rf"(?=({start}(?:(?!UAA|UAG|UGA)...)*))", text)), default=0)
            for start in ("AUG", "")
        ]
        assert np.diff(frames[::2]).ravel().tolist() == longest


@given(st.integers(0, 999))
def test_the_best_coding_stretch_equals_brute_force(seed):
    text, scores = random_rna(40, seed), np.random.default_rng(seed).normal(size=4096)
    at = [scores[int(text[k : k + 6].translate(str.maketrans("ACGU", "0123")), 4)] for k in range(35)]
    best = max(sum(at[start:stop:3]) for start in range(35) for stop in range(start, 36))
    assert coding_stretches(Joined.of([encode(text)]), scores)[0, 0] == pytest.approx(best)


@pytest.mark.parametrize("classes", [2, 3])
def test_stored_trees_equal_scikit_learns(classes):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(300, 5)).astype(np.float32)
    booster = HistGradientBoostingClassifier(max_iter=8).fit(features, features[:, :classes].argmax(axis=1))
    arrays = as_arrays(booster, Problem("sequence", [*"abc"[:classes]], False))
    scores = np.tile(arrays["start"], (300, 1))
    _add_leaves(features, arrays["roots"], arrays["links"], arrays["values"], scores[:, -arrays["roots"].shape[1] :])
    assert np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True) == pytest.approx(booster.predict_proba(features))


def test_stored_trees_predict_values_on_a_threshold_as_scikit_learn_does():
    features = np.random.default_rng(0).integers(5, size=(300, 3)).astype(np.float32)
    booster = HistGradientBoostingRegressor(max_iter=8).fit(features, features @ [1, -2, 0.5])
    arrays = as_arrays(booster, Problem("sequence", [], False))
    scores = np.tile(arrays["start"], (300, 1))
    _add_leaves(features + 0.5, arrays["roots"], arrays["links"], arrays["values"], scores)
    assert scores[:, 0] == pytest.approx(booster.predict(features + 0.5), abs=1e-12)


@pytest.mark.parametrize("length", [70, 500])
def test_near_copies_are_found_as_by_comparing_all(length):
    rng, known = np.random.default_rng(0), [random_rna(length + k, k) for k in range(150)]
    queries = [
        "".join(rng.choice([*"ACGU", ""]) if rng.random() < 0.15 else base for base in text) for text in known[::5]
    ]
    assert np.array(close_neighbours(queries, known)) == pytest.approx(np.array(nearest_neighbours(queries, known, 1)))


@pytest.mark.parametrize(
    "text",
    [
        "My IRES screen\r\n\r\nSequence;Class;ID\r\nacgt;5S rRNA;a\r\n;;\r\nGGCC;0;b\r\n",
        ">a 5S rRNA\nACGU\n>b\t0\nGG\nCC\n",
        ">a | 5S rRNA\nACGU\n>b|0\nGGCC\n",
        ">a 5S rRNA\nACGU\n>b some words label=0 more\nGGCC\n",
    ],
)
def test_labelled_files_as_users_write_them(write, text):
    records = read_labelled(write("in.txt", text))
    assert [(rna.id, rna.label, rna.sequence) for rna in records] == [("a", "5S rRNA", "ACGU"), ("b", "0", "GGCC")]


@pytest.mark.parametrize(
    ("train", "test", "kind", "cause"),
    [
        ("aaaaaaaa", "a", "sequence", "train.tsv: every label is 'a'"),
        ("aaaabbbb", "ac", "sequence", "test.tsv: the label 'c' does not occur in training"),
        ("12345678", "1", "sequence", "set kind to regression"),
        ("1234567x", "1", "regression", "record 'r7': the label 'x' is not a number"),
        ([*"1234567", "1,200"], "1", "regression", "may mark thousands or decimals"),
        ("aaaabbbb", "a", "site", "record 'r0': its label has 1 characters for 30 bases"),
        ([*"aaaabbb", "NA"], "a", "sequence", "record 'r7' has no label"),
        ("aaaabbbb", None, "sequence", "test.tsv: the table has no column named 'label'"),
    ],
)
def test_a_bad_table_names_its_fault(write, tmp_path, train, test, kind, cause):
    sequences = [random_rna(30, k) for k in range(8)]
    text = table(test, sequences[: len(test)]) if test else "id,sequence\nmy rna,ACGU\n"
    options = options_of(kind=kind, train=write("train.tsv", table(train, sequences)), test=write("test.tsv", text))
    with pytest.raises(InputError, match=cause):
        check_overlap(tmp_path / "overlap.tsv", options)


def test_spellings_of_a_label_are_one_class(write):
    records = read_labelled(
        write("t.tsv", table(["Yes", "yes", "yes", "no", "NO", "no", "no", "yes", "yes"], ["ACGU"] * 9))
    )
    problem = Problem.of(records, options_of(train="t"))
    assert (problem.classes, problem.targets(records).sum()) == (["no", "yes"], 5)


def test_a_fine_tuned_vote_on_imbalanced_classes_and_its_leak(write, tmp_path):
    sequences = [random_rna(20, k) + ("GAUUACAGG" if k % 4 == 0 else "") + random_rna(20, 999 + k) for k in range(260)]
    labels = ["+1" if k % 4 == 0 else "-1" for k in range(260)]
    files = {
        "train": write("a.tsv", table(labels[:205], sequences[:205])),
        "test": write("b.tsv", table(labels[200:], sequences[200:])),
    }
    figures = run_task(tmp_path, **files, keep="encoder", fine_tune="full", steps=25, batch_bases=700, structure=False)
    assert float(figures["test", "kept"]["auroc"]) > 0.9
    assert figures["test without duplicates", "kept"]["rnas"] == "55"
    assert {row["prediction"] for row in rows(tmp_path / "predictions.tsv")} == {"+1", "-1"}
    assert b"undersampled" in (tmp_path / "model.safetensors").read_bytes()


def test_a_site_task(write, tmp_path, open_report):
    sequences = [random_rna(40 + k, k) for k in range(60)]
    labels = [re.sub(r"[ACGU]", "0", re.sub(r"(?<=G)U", "D", re.sub(r"(?<=CC)A", "1", text))) for text in sequences]
    figures = run_task(tmp_path, kind="site", train=write("a.tsv", table(labels, sequences)), steps=10, structure=False)
    assert float(figures["test", "kept"]["macro_f1"]) > 0.97
    row = rows(tmp_path / "predictions.tsv")[0]
    assert row["prediction"] == labels[int(row["id"][1:])]
    assert len(row["p_D"].split(",")) == len(row["prediction"])
    assert open_report(tmp_path / "report.html").locator("#classes tbody tr").count() == 3


def test_a_regression(write, tmp_path, open_report):
    sequences = [random_rna(50, k) for k in range(250)]
    labels = [f"{1000 + 2.5 * text.count('UA')}".replace(".", ",") for text in sequences]
    figures = run_task(tmp_path, kind="regression", train=write("a.tsv", table(labels, sequences)), steps=10)
    assert float(figures["test", "kept"]["r2"]) > max(0.8, float(figures["test", "length_gc"]["r2"]))
    assert open_report(tmp_path / "report.html").locator(".plot").count() == 2
