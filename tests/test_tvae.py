import copy
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
import yaml

import stemloop
from helpers import REPOSITORY, TRNA, random_rna, rows, run_workflow
from stemloop.formats.dotbracket import UNPAIRED
from stemloop.jobs.train.options import TrainOptions
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.muon import Muon
from stemloop.models.quantisation import dequantised, pruned, quantised
from stemloop.models.tvae import Batch
from stemloop.models.tvae_layers import SpanAttention, attention_mask
from stemloop.paths import BUNDLED_MODELS
from stemloop.predictors.loading import load_tvae
from stemloop.predictors.tvae.batches import batch_arrays
from stemloop.predictors.tvae.examples import as_example
from stemloop.predictors.tvae.fit import fit_network, new_network, validation_losses
from stemloop.runtime.config import resolve_options
from stemloop.runtime.errors import InputError

FAMILIES = str(REPOSITORY / "resources/example/families.tsv")
QUICK = {"data": FAMILIES, "steps": 12, "batch_bases": 300, "validate_every": 4}


def as_batch(rnas, is_complete):
    return Batch.of(batch_arrays(rnas, is_complete))


@pytest.fixture(scope="module")
def bundled():
    return load_tvae("bundled")


@pytest.fixture(scope="module")
def examples(bundled):
    return [as_example(record, bundled.evidence) for record in stemloop.read(FAMILIES)[::7]]


@pytest.mark.parametrize(("span", "growth"), [(5, 1), (12, 4), (512, 0.5)])
def test_block_attention_equals_the_papers_dense_form(examples, span, growth):
    torch.manual_seed(0)
    graph, attention = (
        as_batch([example.candidates for example in examples[:3]], [True] * 3).graph,
        SpanAttention(8, 2, span),
    )
    torch.nn.init.normal_(attention.bias)
    states = torch.randn(len(graph.owner), 8)
    ours = attention(states, attention_mask(graph, span, growth))
    for rna in range(3):
        own = (graph.owner == rna) & (graph.position >= 0)
        queries, keys, values = attention.project(states[own]).unflatten(1, (3, 2, 4)).permute(1, 2, 0, 3)
        offsets = torch.arange(own.sum()) - torch.arange(own.sum())[:, None]
        scores = queries @ keys.mT / 2 + attention.bias[:, offsets.clamp(-span, span) + span]
        scores = scores.masked_fill(
            offsets.abs() > (1 + growth * torch.arange(own.sum())).clamp(max=span)[:, None], -torch.inf
        )
        torch.testing.assert_close(ours[own], attention.merge((scores.softmax(-1) @ values).transpose(0, 1).flatten(1)))


@torch.no_grad()
def test_an_rnas_result_does_not_depend_on_its_batch(bundled, examples):
    network, rnas = bundled.network, [example.candidates for example in examples[:3]]
    together, *apart = (as_batch(group, [True] * len(group)) for group in (rnas, *([rna] for rna in rnas)))
    expected = torch.cat([network.predict(batch, network.encode(batch)) for batch in apart])
    torch.testing.assert_close(network.predict(together, network.encode(together)), expected, atol=1e-3, rtol=1e-3)
    noise, encoding = torch.randn(3, len(together.bases), 4), network.encode(together)
    torch.testing.assert_close(
        network.sample(together, encoding, noise)[2],
        network.sample(together, encoding, noise[2:])[0],
        atol=1e-3,
        rtol=1e-3,
    )


def test_the_latent_variable_is_in_use(bundled, examples):
    losses = validation_losses(bundled.network, [examples])
    assert losses.divergence > 0.02
    assert losses.reconstruction < 0.8 * losses.prediction
    assert len(stemloop.fold(random_rna(100, 0))[0].conformations) > 10


def test_the_bundled_model_is_small_and_names_its_support():
    assert sum(path.stat().st_size for path in BUNDLED_MODELS["tvae"].parent.iterdir()) < 40e6
    known, unknown = stemloop.fold([TRNA, random_rna(76, 0)], samples=0)
    assert known.supported_by == "RF00005 tRNA"
    assert unknown.supported_by == "none"


def test_a_killed_run_resumes_to_the_same_weights(bundled, examples, tmp_path, monkeypatch):
    options, checkpoint = (
        resolve_options("train", TrainOptions, QUICK | {"learning_rate": 0.005}),
        Checkpoint(tmp_path / "c", "run"),
    )

    def trained(checkpoint):
        torch.manual_seed(0)
        network = new_network(bundled.network.architecture)
        return fit_network(network, examples, [examples[:4]], options, checkpoint), network.state_dict()

    history, weights = trained(Checkpoint(tmp_path / "other", "run"))
    assert history[-1][2] < history[0][2]
    save = Checkpoint.save

    def save_and_die(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_and_die)
        for _ in range(3):  # each try gets one validation further
            with pytest.raises(KeyboardInterrupt):
                trained(checkpoint)
    resumed_history, resumed = trained(checkpoint)
    assert resumed_history == history
    torch.testing.assert_close(resumed, weights, rtol=0, atol=0)
    checkpoint.path.write_bytes(checkpoint.path.read_bytes()[:999])
    with pytest.raises(InputError, match="checkpoint is damaged"):
        trained(checkpoint)


def test_a_student_follows_its_teacher_against_the_labels(bundled, examples, tmp_path):
    """The labels say that no base pairs, so only the teacher can show the student the pairs."""
    options = resolve_options("train", TrainOptions, QUICK | {"learning_rate": 0.005, "validate_every": 12})
    unpaired = [replace(example, structure=np.full_like(example.structure, UNPAIRED)) for example in examples]
    batch = as_batch([example.candidates for example in examples], [example.is_complete for example in examples])

    @torch.no_grad()
    def probabilities(network):
        return network.predict(batch, network.encode(batch))

    def belief_in_the_teachers_pairs(teacher):
        student = copy.deepcopy(bundled.network)
        fit_network(
            student, unpaired, [unpaired[:2]], options, Checkpoint(tmp_path / str(teacher is None), "run"), teacher
        )
        return probabilities(student)[probabilities(bundled.network) > 0.9].mean()

    assert belief_in_the_teachers_pairs(None) < 0.2
    assert 0.5 < belief_in_the_teachers_pairs(bundled.network) < 0.85  # the teacher is 0.7 of the target


@pytest.mark.parametrize("shape", [(8, 24), (24, 8), (8, 6, 4)])
def test_muon_steps_along_the_gradients_singular_vectors(shape):
    torch.manual_seed(0)
    weight = torch.zeros(shape)
    weight.grad = torch.randn(shape)
    optimiser = Muon([weight], weight_decay=0)
    optimiser.param_groups[0]["lr"] = 1
    optimiser.step()
    left, _, right = torch.linalg.svd(weight.grad.flatten(1), full_matrices=False)
    rows, columns = weight.flatten(1).shape
    sizes = left.T @ -weight.flatten(1) @ right.T / max(rows / columns, 1) ** 0.5
    torch.testing.assert_close(sizes, sizes.diag().diag(), atol=1e-4, rtol=0)
    assert 0.65 < sizes.diag().min() <= sizes.diag().max() < 1.25  # five iterations come only near 1


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="this PyTorch has no Muon")
def test_muon_equals_pytorchs_to_its_precision():
    torch.manual_seed(0)
    start = [torch.randn(shape) for shape in ((8, 24), (24, 8), (8, 24))]
    ours, theirs = copy.deepcopy(start), copy.deepcopy(start)
    optimisers = [Muon(ours, weight_decay=0.1), torch.optim.Muon(theirs, lr=0.1, weight_decay=0.1)]
    optimisers[0].param_groups[0]["lr"] = 0.1
    for _ in range(5):
        for own, other in zip(ours, theirs, strict=True):
            own.grad = torch.randn_like(own)
            other.grad = own.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    for own, other, first in zip(ours, theirs, start, strict=True):
        assert (own - other).norm() < 0.03 * (other - first).norm()


# One layer serves both processes, one only the second, and one neither.
IN_TWO_PROCESSES = """
import sys
import torch
from stemloop.models.training import Schedule, train

def trained(ranks):
    torch.manual_seed(0)
    layers = torch.nn.ModuleList(torch.nn.Linear(4, 4) for _ in range(3))

    def loss(step, rank):
        inputs = torch.randn(5, 4, generator=torch.Generator().manual_seed(2 * step + rank))
        return layers[: 1 + rank][-1](layers[0](inputs)).square().mean()

    train(layers, lambda step: sum(loss(step, rank) for rank in ranks) / len(ranks), Schedule(6, 0.1, 0.1))
    return layers.state_dict()

rank, folder = int(sys.argv[1]), sys.argv[2]
weights = {"alone": trained([rank]), "averaged": trained([0, 1])}
torch.distributed.init_process_group("gloo", f"file://{folder}/meeting", rank=rank, world_size=2)
torch.save(weights | {"together": trained([rank])}, f"{folder}/{rank}.pt")
torch.distributed.destroy_process_group()
"""


def test_two_processes_end_with_the_weights_of_their_mean_loss(tmp_path):
    env = os.environ | {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
    processes = [subprocess.Popen([sys.executable, "-c", IN_TWO_PROCESSES, rank, tmp_path], env=env) for rank in "01"]
    try:
        assert [process.wait(120) for process in processes] == [0, 0]
    finally:
        for process in processes:
            process.kill()
    first, second = (torch.load(tmp_path / f"{rank}.pt") for rank in "01")
    torch.testing.assert_close(first["together"], second["together"], rtol=0, atol=0)
    torch.testing.assert_close(first["together"], first["averaged"])
    assert not torch.allclose(first["together"]["0.weight"], first["alone"]["0.weight"], atol=0.01)


def test_pruning_and_quantising():
    weights = {
        "a.weight": np.random.default_rng(0).normal(size=(40, 50)).astype(np.float32),
        "a.bias": np.ones(3, np.float32),
    }
    thinned = pruned(weights, 0.3)
    stored = quantised(thinned)
    assert np.mean(thinned["a.weight"] == 0) == pytest.approx(0.3, abs=0.001)
    assert sum(array.nbytes for array in stored.values()) < 0.25 * weights["a.weight"].nbytes
    assert dequantised(stored)["a.weight"] == pytest.approx(thinned["a.weight"], abs=0.02)


@pytest.mark.slow
def test_ablations_compression_and_use_of_the_result(tmp_path, open_report):
    train = QUICK | {"ablations": [{"beta": 0, "embedding": "bundled"}, {"homology": False}], "compress": True}
    run_workflow(tmp_path, {"train": train, "fold": {"inputs": FAMILIES, "model": "train", "samples": 1}})
    models = {row["model"]: row for row in rows(tmp_path / "results/train/models.tsv")}
    assert list(models) == ["model", "beta-0_embedding-bundled", "homology-false", "student", "pruned"]
    assert int(models["homology-false"]["profiles"]) == 0 < int(models["model"]["profiles"])
    assert int(models["pruned"]["network_kb"]) < 0.4 * int(models["model"]["network_kb"])
    assert (
        np.mean(
            [row["supported_by"] == row["id"].split(".")[0] for row in rows(tmp_path / "results/fold/structures.tsv")]
        )
        > 0.9
    )
    assert open_report(tmp_path / "results/train/report.html").locator("tbody tr").count() == 5


@pytest.mark.slow
def test_fine_tuning_under_torchrun(bundled, tmp_path):
    run_workflow(tmp_path, {"train": QUICK | {"start_from": "bundled", "processes": 2}})
    tuned = load_tvae(tmp_path / "results/train/model.safetensors")
    assert {"sim1", *bundled.evidence.library.families} <= {*tuned.evidence.library.families}
    before, after = (torch.nn.utils.parameters_to_vector(model.network.parameters()) for model in (bundled, tuned))
    assert 0 < (after - before).norm() < 0.05 * before.norm()


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_the_papers_preset_asks_for_gpus_and_runs_small_without(tmp_path):
    train = (
        yaml.safe_load((REPOSITORY / "config/presets/tvae-rna.yaml").read_text())["train"]
        | QUICK
        | {"steps": 2, "max_length": 60}
    )
    assert "asks for 2 GPU(s)" in run_workflow(tmp_path, {"train": train}, succeeds=False)
    run_workflow(tmp_path, {"train": train | {"device": "cpu", "processes": 1}})
    (folded,) = stemloop.fold(TRNA, model=tmp_path / "results/train/model.safetensors", samples=2)
    assert len(folded.structure) == len(folded.samples[1]) == len(TRNA)
