"""The package's layers."""

import ast

from stemloop.paths import PACKAGE

# Each imports only from itself and from those before it.
LAYERS = [
    {"paths", *(f"runtime.{name}" for name in ("errors", "jit", "parallel", "programs", "files", "options"))},
    *({name} for name in ("formats", "structure", "models", "datasets", "families", "predictors")),
    {"comparative", "language", "tasks", "tertiary", "bias"},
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
