"""The project's Numba settings."""

import logging
import sys
from collections.abc import Callable
from typing import Any

from numba import njit
from numba.core import event

Function = Callable[..., Any]  # inside compiled code, Numba's own types stand in for the annotated ones

# Reordered and fused arithmetic lets loops vectorise. NaN and infinity keep their meaning, so checks for them work.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}


class _FirstCompilation(event.Listener):
    """Tells whoever waits at a terminal why."""

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("stemloop."):
            event.unregister("numba:compile", self)
            logging.getLogger(__name__).warning("compiling for this processor, which takes up to a minute, once")

    def on_end(self, ended: event.Event) -> None:
        pass


if sys.stderr and sys.stderr.isatty():
    event.register("numba:compile", _FirstCompilation())


def kernel(function: Function, **options: Any) -> Function:
    try:
        return njit(cache=True, **_OPTIONS, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's cache can be written, so each run compiles
        return njit(**_OPTIONS, **options)(function)


def inlined(function: Function) -> Function:
    """For helpers of hot loops, where a call would cost more than the work."""
    return kernel(function, forceinline=True)
