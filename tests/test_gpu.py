"""Every network trains and predicts on a real GPU, in mixed precision, and agrees with the CPU."""

import numpy as np
import pytest
import torch

import stemloop
from helpers import CLOVERLEAF, REPOSITORY, TRNA, random_rna, rows
from stemloop.cli import main
from stemloop.jobs.fit_geometry import steps as geometry_steps
from stemloop.jobs.fit_geometry.files import FitGeometryTables
from stemloop.jobs.fit_geometry.options import FitGeometryOptions
from stemloop.jobs.pretrain import steps as pretrain_steps
from stemloop.jobs.pretrain.corpus import pack_corpus
from stemloop.jobs.pretrain.files import PretrainTables
from stemloop.jobs.pretrain.options import PretrainOptions
from stemloop.jobs.train import steps as train_steps
from stemloop.jobs.train.examples import prepare_examples
from stemloop.jobs.train.options import TrainOptions
from stemloop.runtime.config import resolve_options
from test_tasks import run_task, table

DEVICE = "gpu"
FAMILIES = str(REPOSITORY / "resources/example/families.tsv")
BRIEFLY = {"device": DEVICE, "steps": 40, "validate_every": 20}

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def learns(curves):
    first, last = rows(curves)
    return float(last["training"]) < float(first["training"])


def test_folding_agrees_with_the_cpu():
    rnas = [TRNA, random_rna(300, 0), random_rna(900, 1)]
    for here, there in zip(stemloop.fold(rnas), stemloop.fold(rnas, device=DEVICE, threads=2), strict=True):
        assert there.structure == here.structure
        assert there.base_confidence == pytest.approx(here.base_confidence, abs=0.01)


def test_embedding_agrees_with_the_cpu():
    rnas = [TRNA, random_rna(900, 1)]
    on_both = (stemloop.embed(rnas, matrix=True, device=device) for device in ("cpu", DEVICE))
    for here, there in zip(*on_both, strict=True):
        assert there.bases == pytest.approx(here.bases, abs=0.02)
        assert there.matrix == pytest.approx(here.matrix, abs=0.01)


def test_tvae_trains(tmp_path):
    options = resolve_options("train", TrainOptions, {"data": FAMILIES, "learning_rate": 0.008, **BRIEFLY})
    prepared, fitted, model = (tmp_path / name for name in ("prepared", "fitted", "model.safetensors"))
    prepare_examples(prepared, options, 1)
    train_steps.fit(prepared, None, fitted, tmp_path / "checkpoint", options, "")
    train_steps.finish(prepared, fitted, model, tmp_path / "curves.tsv")
    assert learns(tmp_path / "curves.tsv")
    assert stemloop.fold("GGGGCGCGAAAGCGCCCC", model=model)[0].structure.startswith("((((")


def test_an_encoder_trains(tmp_path):
    options = resolve_options("pretrain", PretrainOptions, {"data": FAMILIES, **BRIEFLY})
    tables, encoder = PretrainTables.within(tmp_path), tmp_path / "encoder.safetensors"
    pack_corpus(tmp_path / "corpus", options)
    pretrain_steps.fit(tmp_path / "corpus", encoder, tables, tmp_path / "run.json", tmp_path / "point", options, "", 2)
    assert learns(tables.curves)
    assert np.isfinite(stemloop.embed(TRNA, encoder=encoder)[0].bases).all()


@pytest.mark.parametrize("fine_tune", ["frozen", "full"])
def test_a_task_is_learnt(fine_tune, write, tmp_path):
    def labelled(name, seeds):
        sequences = [random_rna(60, seed, "AACGUU" if seed % 2 else "ACCGGU") for seed in seeds]
        return write(name, table([seed % 2 for seed in seeds], sequences))

    files = {"train": labelled("train.tsv", range(200)), "test": labelled("test.tsv", range(200, 260))}
    figures = run_task(tmp_path, **files, keep="encoder", fine_tune=fine_tune, device=DEVICE)
    assert float(next(row for (name, _), row in figures.items() if name == "test")["accuracy"]) > 0.85


def test_a_geometry_network_trains_and_builds(write, tmp_path):
    source = write("in.dbn", f">trna\n{TRNA}\n{CLOVERLEAF}\n")
    assert main(["model3d", str(source), "--out", str(tmp_path / "out"), "--device", DEVICE]) == 0
    solved = [str(tmp_path / "out/trna.cif"), str(REPOSITORY / "tests/stored/hairpin.pdb")]
    options = resolve_options("fit_geometry", FitGeometryOptions, {"data": solved, **BRIEFLY})
    tables, prepared = FitGeometryTables.within(tmp_path), tmp_path / "prepared"
    geometry_steps.prepare(prepared, solved, 0, 1)
    geometry_steps.fit(prepared, tmp_path / "network", tables, tmp_path / "run.json", tmp_path / "point", options, "")
    assert learns(tables.curves)
