"""Dot products of bytes and 16-bit numbers for Numba kernels.

Written as LLVM vectors whose neighbouring products are added, they compile to the processor's
multiply-and-add instructions at full width. Four run at once: one alone would wait for its last sum.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

BLOCK, AT_ONCE = 64, 4
_PRODUCTS, _SUMS = (ir.VectorType(ir.IntType(32), lanes) for lanes in (BLOCK, BLOCK // 2))


@intrinsic
def block_dots(_: Any, small: Any, wide: Any) -> Any:
    """`block_dots(four int8 arrays, int16 array)` -> four int32, over their whole blocks."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def block(array: Any, bits: int, index: Any) -> Any:
            blocks = builder.bitcast(array.data, ir.VectorType(ir.IntType(bits), BLOCK).as_pointer())
            return builder.sext(builder.load(builder.gep(blocks, [index]), align=1), _PRODUCTS)

        rows = [
            context.make_array(small.dtype)(context, builder, row)
            for row in cgutils.unpack_tuple(builder, arguments[0])
        ]
        shared = context.make_array(wide)(context, builder, arguments[1])
        totals = [cgutils.alloca_once_value(builder, ir.Constant(_SUMS, None)) for _ in rows]
        with cgutils.for_range(builder, builder.udiv(shared.nitems, shared.nitems.type(BLOCK))) as loop:
            factors = block(shared, 16, loop.index)
            for row, total in zip(rows, totals, strict=True):
                products = builder.mul(block(row, 8, loop.index), factors)
                halves = (ir.Constant(_SUMS, list(range(first, BLOCK, 2))) for first in (0, 1))
                pairs = builder.add(*(builder.shuffle_vector(products, products, half) for half in halves))
                builder.store(builder.add(builder.load(total), pairs), total)
        kind, name = ir.FunctionType(ir.IntType(32), [_SUMS]), f"llvm.vector.reduce.add.v{BLOCK // 2}i32"
        add = cgutils.get_or_insert_function(builder.module, kind, name)
        sums = [builder.call(add, [builder.load(total)]) for total in totals]
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(types.int32, AT_ONCE)(small, wide), emit
