"""The package's layers, and the files of earlier releases."""

import ast

import pytest
import torch

import stemloop
from helpers import CLOVERLEAF, REPOSITORY, TRNA
from stemloop.paths import PACKAGE
from stemloop.predictors.loading import load_tvae

# Each imports only from itself and from those before it.
LAYERS = [
    {"paths", *(f"runtime.{name}" for name in ("errors", "jit", "parallel", "programs", "files", "options"))},
    *({name} for name in ("formats", "structure", "models", "datasets", "predictors", "families")),
    {"language", "tasks", "tertiary", "bias"},
    {"runtime"},
    {"report"},
    {"jobs"},
    {"cli", "__init__", "__main__"},
]


def test_imports_point_one_way():
    """So the science knows no config or rule, and neither the runtime nor the reports' frame knows a job."""
    levels = {name: number for number, names in enumerate(LAYERS) for name in names}

    def level(parts):
        return levels.get(".".join(parts[:2]), levels[parts[0]])

    upward = [
        (str(path.relative_to(PACKAGE)), node.module)
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("stemloop.")
        if level(node.module.split(".")[1:]) > level(path.relative_to(PACKAGE).with_suffix("").parts)
    ]
    assert upward == []


def test_a_tvae_of_format_1_opens_whole():
    """The sums are those of the release that wrote the file."""
    path = REPOSITORY / "tests/stored/tvae-1.safetensors"
    model = load_tvae(path)
    assert (len(model.evidence.library.families), model.evidence.library.emission.sum()) == (107, -90793)
    assert torch.nn.utils.parameters_to_vector(model.network.parameters()).sum().item() == pytest.approx(
        14.0675, abs=1e-3
    )
    assert (model.calibration.loop_share, model.calibration.knot_trust) == (0.4, 0)
    assert stemloop.fold(TRNA, model=path)[0].structure == CLOVERLEAF
