"""The bundled networks' ONNX graphs, which spare `fold` and `consensus` the import of PyTorch."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from helpers import TRNA, random_rna
from stemloop.comparative.network import load_network
from stemloop.paths import CONSENSUS_NETWORK, EXPORTED_NETWORKS
from stemloop.predictors.base import Query
from stemloop.predictors.loading import load_tvae
from stemloop.predictors.tvae.batches import batch_arrays


@pytest.mark.parametrize("sequences", [["GAAAC"], ["GGGAAAAAA", "ACAAAAAG"], [TRNA], ["A", random_rna(400, 0), TRNA]])
def test_each_graph_gives_what_pytorch_does(sequences):
    """If not, run benchmarks/export_networks.py."""
    model, rng = load_tvae("bundled"), np.random.default_rng(0)
    arrays = batch_arrays([model.gather(Query(text), 0, 0).candidates for text in sequences], [True] * len(sequences))
    for scorer, draws in (
        (model.scorer, 0),
        (model.scorer, 1),
        (model.scorer, 3),
        (load_network(CONSENSUS_NETWORK), 0),
    ):
        assert scorer.graph_file(draws > 0).exists()
        if scorer is not model.scorer:
            arrays[-4:-1] = [
                rng.random((len(own), width), np.float32)
                for own, width in zip(arrays[-4:-1], scorer.features, strict=True)
            ]
        noise = rng.standard_normal((draws, len(arrays[0]), 4), np.float32) if draws else None
        by_graph, by_pytorch = replace(scorer, _module=None), replace(scorer, _module=None)
        assert by_pytorch.module
        for ours, theirs in zip(by_graph(arrays, noise), by_pytorch(arrays, noise), strict=True):
            assert ours == pytest.approx(theirs, abs=1e-4)


def test_folding_imports_no_pytorch_and_leaves_no_telemetry(tmp_path):
    code = f"import stemloop as s, sys; s.fold({TRNA!r}); s.consensus([{TRNA!r}] * 2); print('torch' in sys.modules)"
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_", "CI"))}
    said = subprocess.check_output([sys.executable, "-c", code], env=environment | {"HOME": str(tmp_path)}, text=True)
    assert said == "False\n"
    assert not [*tmp_path.iterdir()]  # with its telemetry on, ONNX Runtime stores an id there
    assert not any(b"site-packages" in path.read_bytes() for path in EXPORTED_NETWORKS.iterdir())
