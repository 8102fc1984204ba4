"""The config: checked against its schemas, and completed with their defaults."""

import copy
import math
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import date
from functools import cache
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import yaml

from stemloop.paths import ROOT
from stemloop.runtime.errors import InputError, located, nearest
from stemloop.runtime.options import Options, from_mapping

Yaml = dict[str, Any]  # a schema, or a config on its way to a job's typed options

_SCHEMAS = ROOT / "workflow" / "schemas"


@cache
def schema(name: str) -> Yaml:
    """The schema of a section, or with "config" that of the top level."""
    return yaml.load((_SCHEMAS / f"{name}.schema.yaml").read_text(encoding="utf-8"), yaml.CSafeLoader)


def section_names() -> list[str]:
    return [name for name, rule in schema("config")["properties"].items() if "$ref" in rule]


class _Loader(yaml.SafeLoader):
    """YAML forbids a repeated key, but PyYAML keeps the last without a word."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        lines: dict[str, int] = {}
        for key, _ in node.value:
            line = key.start_mark.line + 1
            if (name := str(key.value)) in lines and name != "<<":
                raise InputError(f"line {line} repeats the key {name!r} of line {lines[name]}; join the two")
            lines[name] = line
        return node


def load_config_file(path: Path) -> Yaml:
    with located(path):
        try:
            text = path.read_bytes()
            config = yaml.load(text.replace(b"\t", b" ") if path.suffix == ".json" else text, _Loader)
        except yaml.YAMLError as error:
            raise InputError(f"not valid YAML: {' '.join(str(error).split())}") from None
        if not isinstance(config, dict):
            raise InputError("it holds no sections, such as `fold:` with its keys indented below")
    return config


class Key(NamedTuple):
    """One key of a completed section."""

    place: str  # as messages name it
    holder: Yaml
    name: str
    rule: Yaml

    @property
    def value(self) -> Any:
        return self.holder[self.name]

    @property
    def entries(self) -> list[Any]:
        return self.value if isinstance(self.value, list) else [self.value]


def _keys(values: Yaml, rules: Yaml, place: str) -> Iterator[Key]:
    if entry_rules := rules.get("additionalProperties"):  # entries that the user names
        for name, entry in values.items():
            yield from _keys(entry, entry_rules, f"{place}.{name}")
    for name, rule in rules.get("properties", {}).items():
        yield (key := Key(f"{place}.{name}", values, name, rule))
        if "properties" in (inner := rule.get("items", rule)):
            for entry in filter(None, key.entries):
                yield from _keys(entry, inner, key.place)


def keys_of(section: str, values: Yaml) -> Iterator[Key]:
    """Every key of a completed section, at any depth."""
    return _keys(values, schema(section), section)


def input_paths(section: str, values: Yaml) -> list[Path]:
    """Every file and folder that a completed section names."""
    keys = [key for key in keys_of(section, values) if "x-input" in key.rule and key.value]
    return [Path(entry) for key in keys for entry in key.entries if entry not in key.rule.get("x-words", ())]


def is_url(entry: str) -> bool:
    return entry.startswith(("http://", "https://", "ftp://"))


def _types(rule: Yaml) -> list[str]:
    declared = rule.get("type", [])
    return [declared] if isinstance(declared, str) else declared


def _from_text(text: str, types: list[str]) -> Any:
    """`--config` hands over every nested value as text, and YAML reads 1e-3 as text too."""
    words = {"true": ("boolean", True), "false": ("boolean", False), "null": ("null", None)}
    if (word := words.get(text.lower())) and word[0] in types:
        return word[1]
    if {"integer", "number"} & {*types}:
        try:
            return float(text)
        except ValueError:
            pass
    return text


def _complete(value: Any, rule: Yaml, place: str) -> Any:
    """The value with defaults filled in, and with each of its spellings brought to one."""
    types = _types(rule)
    if "array" in types and (value is not None or "null" not in types):
        items = [] if value is None else value if isinstance(value, list | tuple) else [value]
        return [_complete(item, rule["items"], place) for item in items]
    if "x-short" in rule and isinstance(value, str):
        value = {rule["x-short"]: value}
    if rule.get("additionalProperties") and isinstance(value, Mapping):  # entries that the user names
        entry = rule["additionalProperties"]
        return {str(name): _complete(keys, entry, f"{place}.{name}") for name, keys in value.items()}
    if "properties" in rule and (isinstance(value, Mapping) or (value is None and "null" not in types)):
        return _complete_keys(value or {}, rule, place)
    if isinstance(value, str):
        value = next((choice for choice in rule.get("enum", []) if str(choice).lower() == value.lower()), value)
        value = _from_text(value, types) if "string" not in types else value
    if isinstance(value, date):  # as YAML reads 2021-01-01
        return value.isoformat()
    if isinstance(value, float):
        if not math.isfinite(value):
            raise InputError(f"{place}: {value} is not a usable number")
        return int(value) if "integer" in types and value.is_integer() else value
    return str(value) if type(value) is int and types == ["string"] else value


def _complete_keys(given: Mapping[str, Any], rule: Yaml, place: str) -> Yaml:
    known = rule["properties"]
    for key in given:
        if key not in known:
            hint = nearest(str(key), known) or f"; the keys are {', '.join(known)}"
            raise InputError(f"{place}: unknown key {key!r}{hint}")
    completed = {}
    for key, key_rule in known.items():
        if "$ref" in key_rule:
            if key in given:
                completed[key] = resolve_section(key, given[key])
        else:
            completed[key] = _complete(given.get(key, copy.deepcopy(key_rule["default"])), key_rule, f"{place}.{key}")
    return completed


def _check(value: Any, rule: Yaml, place: str) -> None:
    from jsonschema import Draft202012Validator

    for error in Draft202012Validator(rule).iter_errors(value):
        where = ".".join([place, *(step for step in error.absolute_path if isinstance(step, str))])
        message = "needs at least one entry" if error.validator == "minItems" and not error.instance else error.message
        if error.validator == "pattern" and "x-pattern" in error.schema:
            message = f"{error.instance!r} {error.schema['x-pattern']}"
        raise InputError(f"{where}: {'is required' if error.validator == 'minLength' else message}")


def resolve_section(name: str, given: Any) -> Yaml:
    section = _complete(given, schema(name), name)
    _check(section, schema(name), name)
    return section


def resolve_options(name: str, kind: type[Options], given: Mapping[str, Any]) -> Options:
    """A section's keys and the seed, for callers that have no config. Keys that are not given need not be valid."""
    rules = {**schema(name)["properties"], "seed": schema("config")["properties"]["seed"]}
    options = _complete_keys(given, {"properties": rules}, name)
    if given:
        _check({key: options[key] for key in given}, {"properties": rules}, name)
    return from_mapping(kind, options)


def call_keywords(keywords: Mapping[str, Any], known: Collection[str]) -> Yaml:
    """The keywords of a Python call, as a config would hold them: with paths as text."""
    if unknown := [key for key in keywords if key not in known]:
        raise InputError(f"unknown option {unknown[0]!r}{nearest(unknown[0], known)}")
    given = dict(keywords)
    if isinstance(given.get("model"), os.PathLike):
        given["model"] = os.fspath(given["model"])
    for key in given.keys() & {"families", "search", "variants"}:
        is_one = isinstance(given[key], str) or not isinstance(given[key], Iterable)
        given[key] = [str(path) for path in ([given[key]] if is_one else given[key]) if path is not None]
    return given


def resolve(given: Mapping[str, Any]) -> Yaml:
    """The whole config, with the sections that are present."""
    top = schema("config")
    config = _complete_keys(given, top, "config")
    _check(
        config, {"properties": {key: rule for key, rule in top["properties"].items() if "$ref" not in rule}}, "config"
    )
    if not config.keys() & set(section_names()):
        raise InputError(f"the config has no section to run; the sections are {', '.join(section_names())}")
    return config


def source_name(source: str, name: str | None) -> str:
    """What to call a predictor: its `name`, else its source's file name without the endings."""
    return name or re.sub(r"(?<=.)\.\w+(\.gz)?$", "", PurePath(source).name or source)
