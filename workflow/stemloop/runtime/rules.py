"""What the rule files call, and what the Snakefile does before and after the jobs."""

import json
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from stemloop.paths import PACKAGE, ROOT
from stemloop.runtime.config import schema
from stemloop.runtime.digest import code_digest, files_digest
from stemloop.runtime.errors import ERROR_PREFIX, InputError
from stemloop.runtime.options import plain
from stemloop.runtime.steps import UNPASSED_INPUTS, Step, named_values

RUN_STEP = "{params.command} {threads} {log:q}"
_LAUNCHER = ROOT / "workflow" / "scripts" / "step.py"


def _plain_result(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda wildcards: plain(function(wildcards))


def _code_of(function: str) -> dict[str, str]:
    if not function.endswith((":write_report", ":write_index")):
        return {"code": code_digest(function)}
    package = function.partition(":")[0].split(".")[:-1]
    own = (path for suffix in ("html", "js") for path in PACKAGE.joinpath(*package).glob(f"report*.{suffix}"))
    code = code_digest(function) + files_digest(
        [*own, *PACKAGE.glob("report/templates/*"), *PACKAGE.glob("report/scripts/*")]
    )
    # `about` is the caption in Snakemake's own report.
    return {"code": code} | ({"about": schema(package[1])["description"]} if package[0] == "jobs" else {})


class StepParams:
    """Makes the params of a rule that calls `module:function`. The rule's shell command is `RUN_STEP`.

    Snakemake reruns a rule when a param changes, so the digest of the step's code is one. The command is not
    tracked, as it is made from the rule's files. A `script:` would not do: Snakemake reruns it whenever
    the script's file is new.
    """

    def __init__(self, workflow: Any) -> None:
        has_own_environment = bool(
            {method.name for method in workflow.deployment_settings.deployment_method} & {"CONDA", "APPTAINER"}
        )
        self._python = "python" if has_own_environment else sys.executable

    def __call__(self, function: str, **params: Any) -> dict[str, Any]:
        given = {name: _plain_result(value) if callable(value) else plain(value) for name, value in params.items()}
        tracked = {"step": function} | _code_of(function) | given

        def command(wildcards: Any, input: Any, output: Any) -> str:
            values = {name: value(wildcards) if callable(value) else value for name, value in tracked.items()}
            files = named_values(input, output, values)
            passed = {name: plain(paths) for name, paths in files.items() if name not in UNPASSED_INPUTS} | values
            call = json.dumps({"given": passed, "outputs": [*output]})
            # Through standard input, because a list of thousands of files is too long for an argument.
            return f"printf %s {shlex.quote(call)} | {shlex.join([self._python, str(_LAUNCHER)])}"

        return tracked | {"command": command}

    def of(self, planned: Step) -> dict[str, Any]:
        return self(planned.function, **planned.params)


@contextmanager
def stopping_on_errors() -> Iterator[None]:
    """End Snakemake with the one line. It would show any exception with a line of the Snakefile."""
    try:
        yield
    except InputError as error:
        sys.stderr.write(f"{ERROR_PREFIX}{error}\n")
        raise SystemExit(1) from None
