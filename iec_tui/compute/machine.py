"""What kernels need of the processor that numba has no word for. These can be called only within a kernel."""

from typing import Any

import numba
from llvmlite import binding, ir
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

# Six sums of this many float32, and the values added to them, just fit the vector registers.
LANES = 64 if binding.get_host_cpu_features().get("avx512f") else 16
CACHE_LINE = 64  # Bytes.
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(numba.types.Type):
    """LANES float32 that stay in registers."""


_lanes = _Lanes("lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


@intrinsic
def pointer(_: Any, address: Any, kind: Any) -> Any:
    """The values of numpy type `kind` at an integer address, so that one kernel serves columns of any type."""
    result = numba.types.CPointer(kind.dtype)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(result))

    return result(numba.int64, kind), emit


@intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Start fetching the cache line at an integer address, which need not be valid."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        byte_pointer, flag = cgutils.voidptr_t, cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [byte_pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [byte_pointer], kind)
        for_reading, into_second_level, of_data = flag(0), flag(2), flag(1)
        builder.call(function, [builder.inttoptr(arguments[0], byte_pointer), for_reading, into_second_level, of_data])

    return numba.void(numba.int64), emit


@intrinsic
def use_widest_vectors(_: Any) -> Any:
    """For the loops of the calling function. On Intel's processors, LLVM would use half the width."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        set.add(builder.function.attributes, '"prefer-vector-width"="512"')  # llvmlite's own `add` refuses it.

    return numba.void(), emit


@intrinsic
def filled(_: Any, value: Any) -> Any:
    """`value` in every lane."""
    return _lanes(numba.float32), lambda context, builder, signature, arguments: _spread(builder, arguments[0])


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """The lanes from `start` onward of a flat float32 array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_at(context, builder, array, *arguments), typ=_VECTOR, align=4)

    return _lanes(array, numba.int64), emit


@intrinsic
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _at(context, builder, array, *arguments[:2]), align=4)

    return numba.void(array, numba.int64, _lanes), emit


@intrinsic
def add_product(_: Any, total: Any, factor: Any, lanes: Any) -> Any:
    """`total + factor * lanes`, in one step where the processor has one."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{LANES}f32")
        return builder.call(function, [_spread(builder, arguments[1]), arguments[2], arguments[0]])

    return _lanes(_lanes, numba.float32, _lanes), emit


def _at(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    return builder.bitcast(first, _VECTOR.as_pointer())


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))
