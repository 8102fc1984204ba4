"""Binding a rule to the function that does its work. The rule's names and the function's parameters must agree."""

import inspect
import pkgutil
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_type_hints

from stemloop.runtime.files import Files
from stemloop.runtime.options import field_names, plain, typed
from stemloop.runtime.sources import Source

# Inputs that no function takes: the files that its options name, and those that must only come first.
UNPASSED_INPUTS = ("sources", "after")
# What the runtime knows of any step. A function takes those that it needs.
CONTEXT = ("step", "command", "about", "code", "threads", "sample")


@dataclass(frozen=True)
class Step:
    """A call of `function`, written `module:name` so that planning need not import it."""

    function: str
    outputs: Mapping[str, Path]
    inputs: Mapping[str, Path | list[Path] | None] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)
    sources: Sequence[Source] = ()

    def run(self, threads: int) -> None:
        """In this process, as a command does."""
        for path in self.outputs.values():
            path.parent.mkdir(parents=True, exist_ok=True)
        given = {**self.inputs, **self.outputs, **self.params, "threads": threads}
        call(self.function, {name: plain(value) for name, value in given.items()})


def _is_record_of_files(hint: Any) -> bool:
    return inspect.isclass(hint) and issubclass(hint, Files)


def bound(function: str, names: Collection[str]) -> Callable[..., Any]:
    """The function, if it takes each of the names and lacks none. A record of files takes the names of its fields."""
    target = pkgutil.resolve_name(f"stemloop.{function}")
    hints, taken, missing = get_type_hints(target), {*CONTEXT, *UNPASSED_INPUTS}, []
    for name, parameter in inspect.signature(target).parameters.items():
        own = field_names(hints[name]) if _is_record_of_files(hints[name]) else [name]
        taken.update(own)
        missing += [each for each in own if each not in names and parameter.default is parameter.empty]
    if unused := [name for name in names if name not in taken]:
        raise TypeError(f"{function} takes no {', '.join(unused)}")
    if missing:
        raise TypeError(f"{function} is given no {', '.join(missing)}")
    return target


def call(function: str, given: Mapping[str, Any]) -> None:
    """Call the function with the plain values as the types that its parameters name."""
    target, arguments = bound(function, given), {}
    for name, hint in get_type_hints(target).items():
        if _is_record_of_files(hint):
            arguments[name] = typed(hint, {each: given[each] for each in field_names(hint)})
        elif name in given:
            arguments[name] = typed(hint, given[name])
    target(**arguments)


def named_values(*groups: Any) -> dict[str, Any]:
    """The entries of a rule's input, output and params. Each needs a name, and one of its own."""
    values: dict[str, Any] = {}
    for group in groups:
        for name, value in group.items() if isinstance(group, dict) else group._allitems():
            if name is None or name in values:
                raise TypeError(f"{value} needs a name that the rule gives to nothing else")
            values[name] = value
    return values
