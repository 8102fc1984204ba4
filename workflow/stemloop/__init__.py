"""RNA structure, and what structure does to sequencing."""

from typing import TYPE_CHECKING, Any

from stemloop.errors import InputError

if TYPE_CHECKING:
    from stemloop.api import embed, fold, read

__version__ = "0.1.0"
__all__ = ["InputError", "embed", "fold", "read"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `stemloop --help` imports no numerical library.
    if name in __all__:
        from stemloop import api

        return getattr(api, name)
    raise AttributeError(f"module 'stemloop' has no attribute {name!r}")
