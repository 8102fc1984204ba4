"""Typed options. Snakemake carries plain mappings, which these functions turn into dataclasses and back."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

Options = TypeVar("Options")


def field_names(kind: Any) -> list[str]:
    return [field.name for field in fields(kind)]


def typed(hint: Any, value: Any) -> Any:
    """The plain `value` as the type that `hint` names."""
    if value is None:
        return None
    if isinstance(hint, UnionType):
        kinds = [kind for kind in get_args(hint) if kind is not type(None)]
        if kinds == [Path] and not value:  # a rule gives an empty list for a file that it lacks
            return None
        return typed(kinds[0], value) if len(kinds) == 1 else value
    if get_origin(hint) in (list, Sequence):
        return [typed(get_args(hint)[0], item) for item in ([value] if isinstance(value, str) else value)]
    if is_dataclass(hint):
        return from_mapping(hint, value)  # type: ignore[arg-type]
    return Path(value) if hint is Path else value


def from_mapping(kind: type[Options], values: Mapping[str, Any]) -> Options:
    """A key that is no field, or a field without a key, is a TypeError."""
    hints = get_type_hints(kind)
    return kind(**{name: typed(hints.get(name), value) for name, value in values.items()})


def plain(value: Any) -> Any:
    """The reverse of `typed`."""
    if is_dataclass(value):
        return {name: plain(getattr(value, name)) for name in field_names(value)}
    if isinstance(value, list | tuple):
        return [*map(plain, value)]
    return str(value) if isinstance(value, Path) else value


def part(kind: type[Options], options: Options) -> Options:
    """Only the fields of `kind`, a base class of the options. A step that takes those is not rerun by the others."""
    return kind(**{name: getattr(options, name) for name in field_names(kind)})
