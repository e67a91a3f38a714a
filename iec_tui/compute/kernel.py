"""How every kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba.core import event

from iec_tui.compute.watch import current_watch

Function = TypeVar("Function", bound=Callable[..., Any])


def _compiled(function: Function, fastmath: set[str]) -> Function:
    compiled = numba.njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    with suppress(RuntimeError):  # Raised where no folder is writable; each run then compiles for itself.
        compiled.enable_caching()
    return compiled


def kernel(function: Function) -> Function:
    """Compile `function` to run without the GIL, with exact IEEE arithmetic and no bounds checks."""
    return _compiled(function, set())


def vector_kernel(function: Function) -> Function:
    """As `kernel`, but sums may be reordered and fused so that they vectorise. NaN checks still work."""
    return _compiled(function, {"reassoc", "contract"})


class _CompileListener(event.Listener):
    def on_start(self, _: object) -> None:
        current_watch().compiling()

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _CompileListener())
