"""What the Snakefile needs to know before any job runs: the config, each section's files, and each step's code."""

import ast
import hashlib
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from stemloop.config import Config, resolve, schema, section_names, source_name
from stemloop.errors import InputError, located
from stemloop.formats.suffixes import PREDICTION_SUFFIXES
from stemloop.formats.text import files_in
from stemloop.paths import BUNDLED_ENCODER, BUNDLED_MODELS, PACKAGE, ROOT

EXAMPLE_CONFIG = ROOT / "config" / "config.yaml"

# A section that names one of these is the user's own, and no tweak of the example.
_MAIN_INPUTS = {"inputs", "data", "train", "references", "genome", "transcripts", "spike_in"}

# What a section hands to another that names it, by the kind of input (`x-input` in the schemas).
_SPLITS = {name: [f"results/curate/{name}.tsv.gz"] for name in ("train", "valid", "test")}
PRODUCTS = {
    "curate": _SPLITS | {"rnas": [file for files in _SPLITS.values() for file in files]},
    "annotate": {kind: ["results/annotate/structures.tsv.gz"] for kind in ("rnas", "train", "predictions")},
    "fit_geometry": {"network": ["results/fit_geometry/geometry.safetensors"]},
    "pretrain": {"encoder": ["results/pretrain/encoder.safetensors"]},
    "fit_loop": {kind: ["results/fit_loop/loop.safetensors"] for kind in ("model", "predictions")},
    "train": {kind: ["results/train/model.safetensors"] for kind in ("model", "predictions")},
    "fold": {kind: ["results/fold/structures.tsv"] for kind in ("rnas", "train", "predictions")},
}


def is_url(entry: str) -> bool:
    return entry.startswith(("http://", "https://", "ftp://"))


def short_digest(text: str) -> str:
    """A name for a URL or a source that is safe in a path."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def default_configfile(config: Mapping[str, Any], given_files: Collection[object]) -> Path | None:
    """The file to load when the user names none. The example never joins a user's own sections."""
    if given_files:
        return None
    if (own := Path("config/config.yaml")).exists() and own.resolve() != EXAMPLE_CONFIG:
        return own
    given = [config[name] for name in section_names() if isinstance(config.get(name), Mapping)]
    given += [entry for section in given for entry in section.values() if isinstance(entry, Mapping)]
    is_complete = any(_MAIN_INPUTS & keys.keys() for keys in given)
    return None if is_complete else EXAMPLE_CONFIG


class Plan:
    """A checked config in which inputs that name a section stand replaced by that section's files."""

    def __init__(self, config: Mapping[str, Any], *, is_example: bool = False) -> None:
        self._is_example = is_example
        self.config = resolve(config)
        self.sections = [name for name in section_names() if name in self.config]
        self._products: set[str] = set()
        self.given: dict[Path, str] = {}  # the user's own files and folders, with the section that names each
        self._needs: dict[str, set[str]] = {name: set() for name in self.sections}
        self._words: set[str] = set()  # methods and URLs, which are no files
        if (evaluate := self.config.get("evaluate")) and evaluate["references"] == ["curate"]:
            evaluate["training"] = evaluate["training"] or ["curate"]
        if (train := self.config.get("train")) and train["data"] == ["curate"]:
            train["valid"] = train["valid"] or ["curate"]
        annotate = self.config.get("annotate", {"members": []})
        if any(member["source"] == "bpfold" for member in annotate["members"]) and not annotate["bpfold_checkpoints"]:
            raise InputError("annotate.bpfold_checkpoints must name the folder of BPfold's weights")
        if (pretrain := self.config.get("pretrain")) and pretrain["width"] % (2 * pretrain["heads"]):
            raise InputError("pretrain.width must be a multiple of twice pretrain.heads")
        for name in self.sections:
            if entry_rules := schema(name)["additionalProperties"]:
                for entry, values in self.config[name].items():
                    self._link(values, entry_rules, name, f"{name}.{entry}")
            else:
                self._link(self.config[name], schema(name), name, name)
        try:
            TopologicalSorter(self._needs).prepare()
        except CycleError as error:
            raise InputError(f"these sections wait for each other's results: {', '.join(error.args[1][1:])}") from None

    def __contains__(self, section: str) -> bool:
        return section in self.sections

    def _link(self, values: Config, rules: Config, section: str, place: str) -> None:
        for key, rule in rules["properties"].items():
            value = values[key]
            if "properties" in rule and value:
                self._link(value, rule, section, f"{place}.{key}")
            elif "properties" in rule.get("items", {}):
                for item in value:
                    if "name" in item:  # before a section's name gives way to its file
                        item["name"] = source_name(item)
                    self._link(item, rule["items"], section, f"{place}.{key}")
            elif "x-input" in rule and value:
                with located(f"{place}.{key}"):
                    entries = value if isinstance(value, list) else [value]
                    paths = [path for entry in entries for path in self._locate(entry, rule, section)]
                    values[key] = paths if isinstance(value, list) else paths[0]

    def _locate(self, entry: str, rule: Config, section: str) -> list[str]:
        if entry in rule.get("x-words", ()) or (rule.get("x-url") and is_url(entry)):
            self._words.add(entry)
            return [entry]
        other, _, part = entry.partition(".")
        if other in self.sections and other != section and (not part or part in PRODUCTS.get(other, {})):
            self._needs[section].add(other)
            if (files := PRODUCTS.get(other, {}).get(part or rule["x-input"])) is None:
                raise InputError(f"the section {other!r} makes no {rule['x-input']}")
            self._products.update(files)
            return files
        path = Path(entry).expanduser()
        if path.exists():
            self.given[path] = section
            return [str(path)]
        if (entry.startswith("resources/") or self._is_example) and (ROOT / entry).exists():
            return [str(ROOT / entry)]
        if other == section and (not part or part in PRODUCTS.get(other, {})):
            raise InputError(f"the section {section!r} cannot take its own results; name a file or another section")
        hint = ", and the config has no such section" if other in set(section_names()) - {*self.sections} else ""
        raise InputError(f"{entry}: no such file or folder{hint}")

    def options(self, section: str, *, only: Collection[str] = (), without: Collection[str] = ()) -> Config:
        """A section's keys and the seed. A step gets just those that it uses, so that others do not rerun it."""
        keys = self.config[section] | {"seed": self.config["seed"]}
        return {key: value for key, value in keys.items() if key not in without and (not only or key in only)}

    def task(self, name: str) -> Config:
        return self.config["tasks"][name] | {"seed": self.config["seed"]}

    def predictor_files(self, sources: Collection[str]) -> list[str]:
        """The models and prediction files behind the sources of `annotate` or `evaluate`."""
        bundled = [str(path) for method, path in BUNDLED_MODELS.items() if method in sources]
        return bundled + self.files(sources, PREDICTION_SUFFIXES)

    def encoder_files(self, source: str) -> list[str]:
        return (
            [str(BUNDLED_ENCODER)]
            if source == "bundled"
            else without_braces(list({source} - self._words - {"one-hot"}))
        )

    def files(self, entries: Iterable[str], suffixes: Collection[str] = ()) -> list[str]:
        """The entries' files, looking into folders."""
        listed = [
            str(file)
            for entry in entries
            if entry not in self._words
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
    return _digest(files)


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:16]


def report_step(section: str) -> dict[str, Any]:
    """`step` for a section's report. One that only plots tables has templates of its name, but no module."""
    module = section if _module_file(f"stemloop.report.{section}") else "tables"
    templates = _digest(PACKAGE.glob(f"report/templates/{section}.*"))
    return step(
        f"report.{module}:write_report", page=section, templates=templates, about=schema(section)["description"]
    )


def step(function: str, **arguments: Any) -> dict[str, Any]:
    """The params of a rule that calls `module:function`. The digest makes an edit to its code rerun it."""
    module = "stemloop." + function.partition(":")[0]
    return {"step": f"stemloop.{function}", "code": _code_digest(module), **arguments}
