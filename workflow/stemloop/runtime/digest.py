"""A digest of the code that computes a step's result. Snakemake reruns the step when the digest changes.

Starting from the step's function, it follows each name to the function, class or constant of ours that it stands for.
Comments, layout, docstrings, error messages and logging are left out, and so is code that the step never reaches.
"""

import ast
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from stemloop.paths import PACKAGE

# These start processes, show progress and record versions. No result depends on how.
_PLUMBING = {
    "stemloop",
    "stemloop.paths",
    *(f"stemloop.runtime.{name}" for name in ("errors", "launch", "programs", "provenance")),
}
_MESSAGE_CALLS = ("log.", "logging.", "print", "located", "progress")
_ALWAYS = ""  # stands for a module's statements that define no name, such as `TABLE[0] = 1`


class _WithoutWords(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        is_docstring = isinstance(node.value, ast.Constant)
        return None if is_docstring or _is_message(node.value) else self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        return ast.Constant(None) if _is_message(node) else self.generic_visit(node)

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return ast.Raise()

    def visit_Assert(self, node: ast.Assert) -> None:
        return None

    def visit_Import(self, node: ast.AST) -> None:
        return None

    visit_ImportFrom = visit_Import


def _is_message(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    called = node.func
    if isinstance(called, ast.Attribute) and isinstance(called.value, ast.Name):
        return f"{called.value.id}." in _MESSAGE_CALLS
    return isinstance(called, ast.Name) and called.id in _MESSAGE_CALLS


def _module_file(module: str) -> Path | None:
    stem = PACKAGE.parent.joinpath(*module.split("."))
    is_ours = module.partition(".")[0] == "stemloop"
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if is_ours and path.is_file()), None)


def _defined_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = [node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]
        if all(isinstance(name.ctx, ast.Store) for name in names):
            return [name.id for name in names]
    return [_ALWAYS]


class _Module:
    def __init__(self, file: Path) -> None:
        tree = ast.parse(file.read_bytes())
        self.imports: dict[str, set[tuple[str, str]]] = defaultdict(set)  # a name: the module and name that it is
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom | ast.Import):
                for alias in node.names:
                    self.imports[alias.asname or alias.name].add((getattr(node, "module", ""), alias.name))
        self.statements: dict[str, list[ast.stmt]] = defaultdict(list)
        for statement in tree.body:
            for name in _defined_names(statement):
                self.statements[name].append(statement)


@cache
def _parsed(module: str) -> _Module | None:
    file = _module_file(module)
    return _Module(file) if file else None


@cache
def _definition(module: str, name: str) -> tuple[str, list[tuple[str, str]]]:
    """The code of a name, and the names that this code uses, each with its module."""
    if module in _PLUMBING:
        return "", []
    if name != _ALWAYS and (whole := _parsed(f"{module}.{name}")):  # an imported module
        return "", [(f"{module}.{name}", each) for each in list(whole.statements)]
    if (parsed := _parsed(module)) is None:
        return f"{module}.{name}", []  # another library's
    nodes = [node for statement in parsed.statements.get(name, []) if (node := _WithoutWords().visit(statement))]
    used = {node.id for root in nodes for node in ast.walk(root) if isinstance(node, ast.Name)}
    known = [each for each in used if each in parsed.statements or each in parsed.imports]
    needs = [(module, each) for each in (*known, *[_ALWAYS] * bool(nodes))]
    return "".join(map(ast.dump, nodes)), [*needs, *parsed.imports.get(name, ())]


def _reached(module: str, name: str) -> Iterator[str]:
    seen, pending = set(), [(module, name)]
    while pending:
        if (place := pending.pop()) not in seen:
            seen.add(place)
            code, needs = _definition(*place)
            pending += needs
            yield code


@cache
def code_digest(function: str) -> str:
    """For a function written `module:name`. Moving code to another module leaves it as it is."""
    module, _, name = f"stemloop.{function}".partition(":")
    if not _definition(module, name)[0]:
        raise LookupError(f"there is no step {function}")
    return hashlib.sha256("".join(sorted(set(_reached(module, name)))).encode()).hexdigest()[:16]


def files_digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:16]
