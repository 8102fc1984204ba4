"""What the rule files call, and what the Snakefile does before and after the jobs."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from stemloop.paths import PACKAGE
from stemloop.runtime.config import schema
from stemloop.runtime.digest import code_digest, files_digest
from stemloop.runtime.errors import ERROR_PREFIX, InputError
from stemloop.runtime.options import plain
from stemloop.runtime.steps import Step

# Snakemake reruns a rule whose script is newer than its output, as after any upgrade, unless a param names the script.
SCRIPT = "../scripts/{params.script}"


def _plain_result(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda wildcards: plain(function(wildcards))


def step(function: str, **params: Any) -> dict[str, Any]:
    """The params of a rule that calls `module:function`. The digest makes an edit to its code rerun it."""
    given = {name: _plain_result(value) if callable(value) else plain(value) for name, value in params.items()}
    described = {"step": function, "script": "step.py", "code": code_digest(function)}
    if function.endswith((":write_report", ":write_index")):
        package = function.partition(":")[0].split(".")[:-1]
        own = (PACKAGE.joinpath(*package, f"report.{suffix}") for suffix in ("html", "js"))
        described["code"] += files_digest([*filter(Path.exists, own), *PACKAGE.glob("report/templates/*")])
        if package[0] == "jobs":
            described["about"] = schema(package[1])["description"]  # the caption in Snakemake's own report
    return described | given


def params_of(planned: Step) -> dict[str, Any]:
    return step(planned.function, **planned.params)


@contextmanager
def stopping_on_errors() -> Iterator[None]:
    """End Snakemake with the one line. It would show any exception with a line of the Snakefile."""
    try:
        yield
    except InputError as error:
        sys.stderr.write(f"{ERROR_PREFIX}{error}\n")
        raise SystemExit(1) from None
