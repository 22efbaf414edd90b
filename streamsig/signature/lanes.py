"""SIMD values for Numba kernels: `WIDTH` float32 numbers that are loaded, added and stored as one.

Numba's own vectoriser falls back to scalar code on loops as short as a skeleton's twenty joints. These
values are LLVM vectors, which compile to whatever registers the processor has. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from streamsig.kernels import intrinsic

WIDTH = 24
"""Three AVX registers or six NEON ones: enough work to hide the cost of the loop around it."""
CACHE_LINE = 16
# LLVM takes a vector apart in loops unless its length is a power of two, so lanes are several vectors.
_VECTOR = ir.VectorType(ir.FloatType(), 8)
_PARTS = WIDTH // _VECTOR.count


def padded(count: int) -> int:
    """The room that `count` numbers need if the last lanes may run past them, in whole cache lines."""
    return -(-(count + WIDTH) // CACHE_LINE) * CACHE_LINE


def aligned_zeros(count: int) -> np.ndarray:
    """Float32 zeros that start on a cache line."""
    room = np.zeros(count + CACHE_LINE, np.float32)
    return room[-room.ctypes.data // room.itemsize % CACHE_LINE :][:count]


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, ir.ArrayType(_VECTOR, _PARTS))


_LANES = _Lanes()


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    first = builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())
    return [builder.gep(first, [cgutils.int32_t(part)]) for part in range(_PARTS)]


def _partwise(builder: Any, operation: Callable, arguments: Any) -> Any:
    parts = [cgutils.unpack_tuple(builder, lanes, _PARTS) for lanes in arguments]
    return cgutils.pack_array(builder, list(map(operation, *parts)))


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """`load(array, index)`: the lanes that start at this place in a contiguous float32 array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments)
        return cgutils.pack_array(builder, [builder.load(address, align=4) for address in addresses])

    return _LANES(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`store(array, index, lanes)`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for part, address in enumerate(_addresses(context, builder, signature, arguments)):
            builder.store(builder.extract_value(arguments[2], part), address, align=4)

    return types.void(array, types.intp, lanes), emit


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    """`repeat(number)`: that number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], cgutils.int32_t(0))
        vector = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, _VECTOR.count)(None))
        return cgutils.pack_array(builder, [vector] * _PARTS)

    return _LANES(types.float32), emit


@intrinsic
def sqrt(_: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        root = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{_VECTOR.count}f32")
        return _partwise(builder, lambda vector: builder.call(root, [vector]), arguments)

    return _LANES(lanes), emit


def _define(operation: Callable, instruction: str) -> None:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        fusable = partial(getattr(builder, instruction), flags=["contract"])  # allows multiply-add
        return _partwise(builder, fusable, arguments)

    type_callable(operation)(lambda _: lambda a, b: _LANES if a == b == _LANES else None)
    lower_builtin(operation, _Lanes, _Lanes)(emit)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
