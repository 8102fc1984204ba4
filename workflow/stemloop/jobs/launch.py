"""Starting a training run: on its device, under torchrun if it has several processes, and from its checkpoint."""

import hashlib
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from stemloop.config import Config
from stemloop.errors import InputError
from stemloop.jobs.stored import restore, store
from stemloop.models.checkpoints import Checkpoint
from stemloop.models.devices import choose_device
from stemloop.models.training import use_one_thread
from stemloop.programs import run


@contextmanager
def resumable(result: Path, options: Config, code: str, inputs: Iterable[Path]) -> Iterator[Checkpoint]:
    """A checkpoint beside the result, which serves only a run with the same settings, code and input files."""
    stamps = [(path.stat().st_size, path.stat().st_mtime_ns) for path in inputs if path.exists()]
    run_name = hashlib.sha256(json.dumps([options, code, stamps]).encode()).hexdigest()
    checkpoint = Checkpoint(result.with_suffix(".checkpoint"), run_name)
    yield checkpoint
    checkpoint.path.unlink(missing_ok=True)


def _call(function: Callable[..., None], options: Config, *arguments: Any) -> None:
    use_one_thread()
    torch.set_flush_denormal(True)
    device = choose_device(options["device"], options["processes"])
    if options["processes"] > 1:
        torch.distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    function(device, options, *arguments)


def launch(function: Callable[..., None], options: Config, checkpoint: Checkpoint, *arguments: Any) -> None:
    """Call `function(device, options, checkpoint, *arguments)` here, or in each of `options["processes"]`."""
    if options["processes"] == 1:
        _call(function, options, checkpoint, *arguments)
        return
    choose_device(options["device"], options["processes"])
    call, error = checkpoint.path.with_suffix(".call"), checkpoint.path.with_suffix(".error")
    store((function, options, checkpoint, *arguments), call)
    # The processes share one machine, so nothing need listen beyond it.
    os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
    place = ["--standalone", "--local-addr", "127.0.0.1", "--nproc-per-node", options["processes"]]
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
        _call(*restore(Path(sys.argv[1])))
    except (InputError, OSError) as cause:
        Path(sys.argv[1]).with_suffix(".error").write_text(str(cause), encoding="utf-8")
        raise
    torch.distributed.destroy_process_group()
