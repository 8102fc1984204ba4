"""What the Snakefile needs to know before any job runs: the config, each section's files, and each step's code."""

import ast
import hashlib
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from stemloop.config import Config, resolve, schema, section_names
from stemloop.errors import InputError, located
from stemloop.formats.text import files_in
from stemloop.paths import PACKAGE, ROOT

EXAMPLE_CONFIG = ROOT / "config" / "config.yaml"

_MAIN_INPUTS = {"inputs", "data", "samples"}  # a section that names one is the user's own, and no tweak of the example

# What a section hands to another that names it, by the kind of input (`x-input` in the schemas).
PRODUCTS = {
    "fold": {"rnas": ["results/fold/structures.tsv"]},
    "fit_loop": {"model": ["results/fit_loop/loop.safetensors"]},
}


def default_configfile(config: Mapping[str, Any], given_files: Collection[object]) -> Path | None:
    """The file to load when the user names none. The example never joins a user's own sections."""
    if given_files:
        return None
    if (own := Path("config/config.yaml")).exists() and own.resolve() != EXAMPLE_CONFIG:
        return own
    is_complete = any(
        isinstance(config.get(name), Mapping) and _names_inputs(name, config[name]) for name in section_names()
    )
    return None if is_complete else EXAMPLE_CONFIG


def _names_inputs(section: str, given: Mapping[str, Any]) -> bool:
    return any(
        "x-input" in rule and key in _MAIN_INPUTS & given.keys() for key, rule in schema(section)["properties"].items()
    )


class Plan:
    """A checked config in which inputs that name a section stand replaced by that section's files."""

    def __init__(self, config: Mapping[str, Any], *, is_example: bool = False) -> None:
        self._is_example = is_example
        self.config = resolve(config)
        self.sections = [name for name in section_names() if name in self.config]
        self._products: set[str] = set()
        for name in self.sections:
            self._link(self.config[name], schema(name), name, name)

    def __contains__(self, section: str) -> bool:
        return section in self.sections

    def _link(self, values: Config, rules: Config, section: str, place: str) -> None:
        for key, rule in rules["properties"].items():
            value = values[key]
            if "properties" in rule and value:
                self._link(value, rule, section, f"{place}.{key}")
            elif "x-input" in rule and value:
                with located(f"{place}.{key}"):
                    entries = value if isinstance(value, list) else [value]
                    paths = [path for entry in entries for path in self._locate(entry, rule["x-input"], section)]
                    values[key] = paths if isinstance(value, list) else paths[0]

    def _locate(self, entry: str, kind: str, section: str) -> list[str]:
        if entry in self.sections and entry != section:
            if kind not in PRODUCTS.get(entry, {}):
                raise InputError(f"the section {entry!r} makes no {kind}")
            self._products.update(PRODUCTS[entry][kind])
            return PRODUCTS[entry][kind]
        path = Path(entry).expanduser()
        if path.exists():
            return [str(path)]
        if (entry.startswith("resources/") or self._is_example) and (ROOT / entry).exists():
            return [str(ROOT / entry)]
        hint = ", and the config has no such section" if entry in section_names() else ""
        raise InputError(f"{entry}: no such file or folder{hint}")

    def options(self, section: str, *, only: Collection[str] = (), without: Collection[str] = ()) -> Config:
        """A section's keys and the seed. A step gets just those that it uses, so that others do not rerun it."""
        keys = self.config[section] | {"seed": self.config["seed"]}
        return {key: value for key, value in keys.items() if key not in without and (not only or key in only)}

    def files(self, entries: Iterable[str], suffixes: Collection[str] = ()) -> list[str]:
        """The entries' files, looking into folders."""
        listed = [
            str(file)
            for entry in entries
            for file in ([entry] if entry in self._products else files_in([Path(entry)], suffixes, quiet=True))
        ]
        return without_braces(listed)


def without_braces(files: list[str]) -> list[str]:
    if braced := next((file for file in files if "{" in file), None):
        raise InputError(f"{braced}: Snakemake reads braces in a path as a wildcard; rename it")
    return files


def _module_file(module: str) -> Path | None:
    stem = PACKAGE.parent.joinpath(*module.split("."))
    return next((path for path in (stem.with_suffix(".py"), stem / "__init__.py") if path.is_file()), None)


@cache
def _imports(file: Path) -> list[Path]:
    names = []
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module and node.module.split(".")[0] == "stemloop":
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return [path for name in names if name != "stemloop" and (path := _module_file(name))]


@cache
def _code_digest(module: str) -> str:
    """A digest of a module and all of ours that it imports, with the templates that lie beside them."""
    start = _module_file(module)
    assert start is not None, module
    files, pending = set(), [start]
    while pending:
        if (file := pending.pop()) not in files:
            files.add(file)
            pending += _imports(file)
    for file in list(files):
        files.update((file.parent / "templates").glob(f"{file.stem}.*"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:16]


def step(function: str, **arguments: Any) -> dict[str, Any]:
    """The params of a rule that calls `module:function`. The digest makes an edit to its code rerun it."""
    module = "stemloop." + function.partition(":")[0]
    return {"step": f"stemloop.{function}", "code": _code_digest(module), **arguments}
