"""Find the structure in a table by breeding scatter plots. See `iec_tui.api` for what these names do."""

from typing import TYPE_CHECKING, Any

from iec_tui.errors import IecError

if TYPE_CHECKING:
    from iec_tui.api import Exploration, Partition, apply, describe, explore, export, load, partition, reopen, save

__all__ = [
    "Exploration",
    "IecError",
    "Partition",
    "apply",
    "describe",
    "explore",
    "export",
    "load",
    "partition",
    "reopen",
    "save",
]


def __getattr__(name: str) -> Any:
    """Imports the API on first use, so that `iec-tui --help` need not wait for numba."""
    if name not in __all__:
        raise AttributeError(f"module 'iec_tui' has no attribute '{name}'")
    from iec_tui import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__
