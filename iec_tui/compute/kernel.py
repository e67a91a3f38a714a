"""How every kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic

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


@intrinsic
def pointer(_: Any, address: Any, kind: Any) -> Any:
    """Within a kernel: the values of numpy type `kind` at an integer address, so that one kernel serves every type."""
    result = numba.types.CPointer(kind.dtype)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(result))

    return result(numba.int64, kind), emit


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Within a kernel: start fetching the cache line at an integer address, which need not be valid."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        byte_pointer, flag = cgutils.voidptr_t, cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [byte_pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [byte_pointer], kind)
        builder.call(
            function, [builder.inttoptr(arguments[0], byte_pointer), flag(0), flag(2), flag(1)]
        )  # Read, L2, data.

    return numba.void(numba.int64), emit


class _CompileListener(event.Listener):
    def on_start(self, _: object) -> None:
        current_watch().compiling()

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _CompileListener())
