"""The example's chain from one config, in a folder and under names that a shell would mangle."""

import re
import zipfile
from pathlib import Path
from urllib.parse import unquote

import pytest
import yaml

import stemloop
from helpers import CLOVERLEAF, REPOSITORY, TRNA, rows, rules_run, run_workflow, stemloop_command
from stemloop.formats.dotbracket import parse_structure
from stemloop.predictors.loading import load_tvae
from stemloop.structure.metrics import f1

TASK = "térm 1"


@pytest.fixture(scope="module")
def config():
    example = yaml.safe_load((REPOSITORY / "config/training-example.yaml").read_text())
    example["model3d"] = {"inputs": "resources/example/tar.fasta"}
    example["embed"]["map"] = False  # UMAP compiles for half a minute
    example["evaluate"]["predictors"] = ["train", "loop"]
    example["annotate"] |= {"members": ["loop"], "valid": []}
    example["tasks"] = {TASK: example["tasks"]["terminators"]}
    return example


@pytest.fixture(scope="module")
def folder(config, tmp_path_factory):
    folder = tmp_path_factory.mktemp("chain") / "é's $(touch x) run"
    folder.mkdir()
    run_workflow(folder, config)
    return folder


def test_the_trained_model_holds_the_pretrained_encoder(folder):
    model = folder / "results/train/model.safetensors"
    network = load_tvae(model).network
    assert network.embed_language.weight.abs().sum() > 0
    (embedded,) = stemloop.embed(TRNA, encoder=folder / "results/pretrain/encoder.safetensors")
    assert embedded.bases.shape == (len(TRNA), network.language_model.width)
    assert f1(parse_structure(stemloop.fold(TRNA, model=model)[0].structure), parse_structure(CLOVERLEAF)) > 0.9


def test_the_task_is_learnt_and_predict_repeats_it(folder):
    results = folder / "results/tasks" / TASK
    scores = {row["model"]: float(row["auroc"]) for row in rows(results / "metrics.tsv") if row["set"] == "test"}
    assert scores["kept"] > 0.95
    assert scores["kept"] >= scores["kmers"] > scores["length_gc"]
    stemloop_command("predict", results, REPOSITORY / "resources/example/terminators.tsv", "--out", folder / "p.tsv")
    again = {row["id"]: row for row in rows(folder / "p.tsv")}
    for row in rows(results / "predictions.tsv"):
        assert list(row) == ["id", "prediction", "p_decoy", "p_terminator"]
        assert float(again[row["id"]]["p_terminator"]) == pytest.approx(float(row["p_terminator"]), abs=1e-3)


def test_predict_replaces_only_its_own_table(folder):
    (folder / "mine.tsv").write_text("id\tprediction\nmine\t1\n")
    predict = ("predict", folder / "results/tasks" / TASK, REPOSITORY / "resources/example/tar.fasta", "--out")
    assert "was not written by stemloop" in stemloop_command(*predict, folder / "mine.tsv").stderr
    assert rows(folder / "mine.tsv") == [{"id": "mine", "prediction": "1"}]


def test_the_index_links_reports_that_fit_a_phone(folder, config, open_report):
    index = open_report(folder / "results/index.html")
    links = index.eval_on_selector_all("main a", "links => links.map((link) => link.textContent)")
    assert {link.split("/")[0] for link in links} == config.keys() - {"seed"}
    for link in links:
        page = open_report(folder / "results" / link, width=380)
        assert page.locator(".plot svg").count() > 0, link
        assert " ".join(page.text_content("#finding").split()) in index.text_content("main"), link
        for address in page.eval_on_selector_all("a:not([href^='#'])", "links => links.map((link) => link.pathname)"):
            assert Path(unquote(address)).exists(), link
        assert page.get_by_role("link", name="All reports").count() == 1, link
        assert page.evaluate("document.documentElement.scrollWidth") <= 380, link
        page.close()
    index.get_by_role("link", name=TASK).click()
    index.wait_for_selector("#classes tbody tr")
    assert index.locator("#classes tbody tr").count() == 2


def test_snakemakes_report_has_every_page_with_a_caption(folder, config):
    run_workflow(folder, config, "--report", "all.zip")
    with zipfile.ZipFile(folder / "all.zip") as archive:
        assert sum(name.endswith("report.html") for name in archive.namelist()) == len(config)  # with its own
        assert b"Pre-train a language model" in archive.read("all/report.html")


def test_an_edit_reruns_only_what_depends_on_it(folder, config):
    assert "Nothing to be done" in run_workflow(folder, config, "-n")
    edited = config | {
        "embed": config["embed"] | {"features": ["matrix"]},
        "tasks": {TASK: config["tasks"][TASK] | {"steps": 5}},
    }
    assert rules_run(run_workflow(folder, edited, "-n")) == {
        *("embed_features", "embed_report", "index"),
        *("tasks_fit_1", "tasks_test_1", "tasks_report_1"),
    }


def test_the_papers_scale_plans_with_gpus_only_where_they_help(tmp_path):
    preset = yaml.safe_load((REPOSITORY / "config/presets/structrfm.yaml").read_text())
    jobs = re.findall(
        r"(?ms)^(?:local)?(?:rule|checkpoint) (\w+):.*?resources: (.*?)$", run_workflow(tmp_path, preset, "-n")
    )
    assert {"curate_download", "annotate_split", "evaluate_score"} <= dict(jobs).keys()
    gpus = {rule: found[1] for rule, resources in jobs if (found := re.search(r"gpu=(\d)", resources))}
    assert gpus == {"pretrain_fit": "2", "train_fit": "1", "tasks_fit_1": "1", "tasks_test_1": "1"}
