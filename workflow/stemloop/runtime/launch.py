"""Starting a training run: on its device, under torchrun if it has several processes, and from its checkpoint."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import torch

from stemloop.models.checkpoints import Checkpoint
from stemloop.models.devices import choose_device
from stemloop.models.settings import Training
from stemloop.models.training import use_one_thread
from stemloop.runtime.errors import InputError
from stemloop.runtime.options import plain
from stemloop.runtime.programs import run
from stemloop.runtime.stored import restore, store


@contextmanager
def resumable(path: Path, options: object, code: str, inputs: Iterable[Path]) -> Iterator[Checkpoint]:
    """A checkpoint that serves only a run with the same options, code and input files.

    Its path is a param of the rule. As an output, Snakemake would delete it with the failed job that it outlives.
    """
    stamps = [(file.stat().st_size, file.stat().st_mtime_ns) for file in inputs if file.exists()]
    run_name = hashlib.sha256(json.dumps([plain(options), code, stamps]).encode()).hexdigest()
    path.parent.mkdir(parents=True, exist_ok=True)
    yield Checkpoint(path, run_name)
    path.unlink(missing_ok=True)


def _fit(fit: Callable[[torch.device], None], options: Training) -> None:
    use_one_thread()
    torch.set_flush_denormal(True)
    device = choose_device(options.device, options.processes)
    if options.processes > 1:
        torch.distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    fit(device)


def launch(fit: Callable[[torch.device], None], options: Training, checkpoint: Checkpoint) -> None:
    """Call `fit(device)` here, or in each of `options.processes`."""
    if options.processes == 1:
        _fit(fit, options)
        return
    choose_device(options.device, options.processes)
    call, error = checkpoint.path.with_suffix(".call"), checkpoint.path.with_suffix(".error")
    store(partial(_fit, fit, options), call)
    # The processes share one machine, so nothing need listen beyond it.
    os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
    place = ["--standalone", "--local-addr", "127.0.0.1", "--nproc-per-node", options.processes]
    try:
        run([sys.executable, "-m", "torch.distributed.run", *place, "-m", __name__, call])
    except InputError:
        if error.exists():  # torchrun's own last lines never name the cause
            raise InputError(error.read_text(encoding="utf-8")) from None
        raise
    finally:
        call.unlink()
        error.unlink(missing_ok=True)


if __name__ == "__main__":
    try:
        restore(Path(sys.argv[1]), partial)()
    except (InputError, OSError) as cause:
        Path(sys.argv[1]).with_suffix(".error").write_text(str(cause), encoding="utf-8")
        raise
    torch.distributed.destroy_process_group()
