"""Running one rule's function inside its job, and bringing its error back to the user."""

import inspect
import logging
import pkgutil
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NoReturn

from stemloop import __version__
from stemloop.errors import InputError, located
from stemloop.parallel import set_up_process
from stemloop.programs import find_own_programs

LOGS = Path("results/logs")
_ERROR = "stemloop: error: "


def run_step(job: Any) -> None:
    """Call the function in the rule's params with those of its named inputs, outputs and params that it takes."""
    logging.basicConfig(filename=job.log[0], filemode="w", format="%(message)s")
    logging.getLogger("stemloop").setLevel(logging.INFO)
    warnings = logging.StreamHandler()
    warnings.setLevel(logging.WARNING)
    logging.getLogger().addHandler(warnings)
    logging.getLogger(__name__).info("stemloop %s, rule %s", __version__, job.rule)
    started = time.monotonic()
    find_own_programs()
    set_up_process()

    offered = {"threads": job.threads, **dict(job.params.items())}
    for name, value in (*job.input.items(), *job.output.items()):
        offered[name] = Path(value) if isinstance(value, str) else [Path(item) for item in value]
    try:
        function = pkgutil.resolve_name(job.params.step)
        with located(f"sample {offered['sample']!r}") if "sample" in offered else nullcontext():
            function(**{name: offered[name] for name in inspect.signature(function).parameters if name in offered})
    except (InputError, OSError) as error:
        has_no_path = isinstance(error, OSError) and not error.filename
        logging.error("%s%s%s", _ERROR, error, f", while writing {', '.join(job.output)}" if has_no_path else "")
        sys.exit(1)
    except Exception as error:
        logging.exception("%s%s failed with %r; see %s", _ERROR, job.rule, error, job.log[0])
        sys.exit(1)
    logging.getLogger(__name__).info("%s took %.1f s", job.rule, time.monotonic() - started)


def errors_since(start: float) -> list[str]:
    """The messages of this run's failed jobs, to repeat below Snakemake's own account of the failure."""
    logs = sorted(log for log in LOGS.rglob("*.log") if log.stat().st_mtime >= start)
    return [line for log in logs for line in log.read_text(errors="replace").splitlines() if line.startswith(_ERROR)]


def stop(error: InputError) -> NoReturn:
    """End Snakemake with the one line. It would show any exception with a line of the Snakefile."""
    print(f"{_ERROR}{error}", file=sys.stderr)
    raise SystemExit(1)
