"""Arguments that commands share, and those that come from the schemas."""

import argparse
import os
from pathlib import Path
from typing import Any

from stemloop.runtime.config import resolve_options, schema
from stemloop.runtime.options import Options

ONE_SHARD = 10**15  # bases; a command has no cluster to share its input out to


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def add_config_keys(parser: argparse.ArgumentParser, section: str, metavars: dict[str, str]) -> None:
    """Offer keys of a section as options, with the schema's descriptions and defaults."""
    rules = schema(section)["properties"] | {"seed": schema("config")["properties"]["seed"]}
    for key, metavar in metavars.items():
        rule = rules[key]
        shown = " ".join(rule["default"]) if isinstance(rule["default"], list) else rule["default"]
        default = "" if shown in (None, "") else f" (default: {shown})"
        settings: dict[str, Any] = {"metavar": metavar}
        if rule.get("type") == "boolean":
            settings = {"action": argparse.BooleanOptionalAction}
        elif rule.get("type") == "array":
            settings |= {"nargs": "+", "action": "extend"}
        text = (rule["description"] + default).replace("%", "%%")
        parser.add_argument(f"--{key.replace('_', '-')}", default=argparse.SUPPRESS, help=text, **settings)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def add_output(parser: argparse.ArgumentParser, metavar: str, text: str, required: bool = True) -> None:
    parser.add_argument("--out", "-o", type=Path, required=required, metavar=metavar, help=text)
    cores = "Cores to use. (default: all)"
    parser.add_argument("--threads", type=positive, default=available_cores(), metavar="N", help=cores)


def section_options(arguments: argparse.Namespace, section: str, kind: type[Options]) -> Options:
    keys = {*schema(section)["properties"], "seed"}
    return resolve_options(section, kind, {key: value for key, value in vars(arguments).items() if key in keys})


def add_job(
    commands: Any, section: str, summary: str, example: str, inputs: str = "inputs", without_out: str = ""
) -> argparse.ArgumentParser:
    """A command that runs a section on some input files, and writes a folder. `without_out` makes that optional."""
    rules = schema(section)
    epilog = f"example: stemloop {section} {example}"
    parser = commands.add_parser(section, help=summary, description=rules["description"], epilog=epilog)
    parser.add_argument(inputs, nargs="+", metavar=inputs.upper(), help=rules["properties"][inputs]["description"])
    add_output(parser, "DIR", f"Folder for the results. {without_out}", required=not without_out)
    return parser
