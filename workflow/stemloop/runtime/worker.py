"""Running one rule's step inside its job, and bringing its error back to the user."""

import json
import logging
import sys
import time
from contextlib import nullcontext

from stemloop import __version__
from stemloop.runtime.errors import ERROR_PREFIX, PREFIX, InputError, located
from stemloop.runtime.files import LOGS
from stemloop.runtime.parallel import set_up_process
from stemloop.runtime.programs import find_own_programs
from stemloop.runtime.steps import call

log = logging.getLogger(__name__)


def _start_log(path: str) -> None:
    """Everything goes to the job's log, and warnings to the console too."""
    logging.basicConfig(filename=path, filemode="w", format="%(message)s")
    logging.getLogger("stemloop").setLevel(logging.INFO)
    console = logging.StreamHandler()
    console.addFilter(lambda record: record.levelno == logging.WARNING)
    console.setFormatter(logging.Formatter(f"{PREFIX}%(message)s"))
    logging.getLogger().addHandler(console)


def run_step(threads: int, log_path: str, call_json: str) -> None:
    described = json.loads(call_json)
    given = described["given"] | {"threads": threads}
    step = given["step"]
    _start_log(log_path)
    log.info("stemloop %s, step %s", __version__, step)
    started = time.monotonic()
    find_own_programs()
    set_up_process()
    try:
        with located(f"sample {given['sample']!r}") if "sample" in given else nullcontext():
            call(step, given)
    except (InputError, OSError) as error:
        has_no_path = isinstance(error, OSError) and not error.filename
        log.error(
            "%s%s%s", ERROR_PREFIX, error, f", while writing {', '.join(described['outputs'])}" if has_no_path else ""
        )
        sys.exit(1)
    except Exception as error:
        log.exception("%s%s failed with %r", ERROR_PREFIX, step, error)
        sys.exit(1)
    log.info("%s took %.1f s", step, time.monotonic() - started)


def errors_since(start: float) -> list[str]:
    """The causes of this run's failed jobs, each with its log."""
    logs = sorted(path for path in LOGS.rglob("*.log") if path.stat().st_mtime >= start)
    return [
        f"{line} (log: {path})"
        for path in logs
        for line in path.read_text(errors="replace").splitlines()
        if line.startswith(ERROR_PREFIX)
    ]
