"""RNA structure, and what structure does to sequencing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stemloop.runtime.errors import InputError

if TYPE_CHECKING:
    from stemloop.formats.given import read
    from stemloop.jobs.consensus.api import consensus
    from stemloop.jobs.embed.api import embed
    from stemloop.jobs.fold.api import fold, to_frame
    from stemloop.jobs.scan.api import scan

__version__ = "0.1.0"
__all__ = ["InputError", "consensus", "embed", "fold", "read", "scan", "to_frame"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `stemloop --help` imports no numerical library.
    if name in __all__:
        homes = {"read": "formats.given", "to_frame": "jobs.fold.api"}
        return getattr(import_module(f"stemloop.{homes.get(name, f'jobs.{name}.api')}"), name)
    raise AttributeError(f"module 'stemloop' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
