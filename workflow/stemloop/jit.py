"""The project's Numba settings."""

from collections.abc import Callable
from typing import Any

from numba import njit

Function = Callable[..., Any]  # inside compiled code, Numba's own types stand in for the annotated ones

# Reordered and fused arithmetic lets loops vectorise. NaN and infinity keep their meaning, so checks for them work.
_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}


def kernel(function: Function) -> Function:
    return njit(**_OPTIONS)(function)


def inlined(function: Function) -> Function:
    """For helpers of hot loops, where a call would cost more than the work."""
    return njit(forceinline=True, **_OPTIONS)(function)
