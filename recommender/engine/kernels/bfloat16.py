"""Read bfloat16, a float stored as its upper 16 bits, into the vectors of `simd.py`.

A strip is a run of columns whose sums fit in the processor's registers.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from recommender.engine.kernels.simd import FLOAT_ROWS, LANES, VECTOR, WORDS, check_bounds, vector, vector_address

VECTORS_PER_STRIP = 16
STRIP = VECTORS_PER_STRIP * LANES
HALF_ROWS = types.Array(types.uint16, 2, "C")
HALVES = ir.VectorType(ir.IntType(16), LANES)
strip = types.UniTuple(vector, VECTORS_PER_STRIP)  # type: ignore[no-untyped-call]


def widen(values: NDArray[np.uint16]) -> NDArray[np.float32]:
    return np.left_shift(values, 16, dtype=np.uint32).view(np.float32)


def _address(context: Any, builder: Any, rows: Any, row: Any, column: Any, *, count: int) -> Any:
    array = context.make_array(HALF_ROWS)(context, builder, rows)
    height, width = (builder.extract_value(array.shape, axis) for axis in range(2))
    check_bounds(context, builder, row, 1, height)
    check_bounds(context, builder, column, count, width)
    return builder.gep(array.data, [builder.add(builder.mul(row, width), column)])


def _widen(builder: Any, halves: Any) -> Any:
    return builder.bitcast(builder.shl(builder.zext(halves, WORDS), ir.Constant(WORDS, [16] * LANES)), VECTOR)


def _full_half(typing: Any, rows: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        half = builder.load(_address(context, builder, *arguments, count=1))
        first = _widen(builder, builder.insert_element(HALVES(None), half, WORDS.element(0)))
        return builder.shuffle_vector(first, first, WORDS(None))

    return vector(HALF_ROWS, types.intp, types.intp), generate


def _zero_strip(typing: Any) -> Any:
    return strip(), lambda *_: ir.ArrayType(VECTOR, VECTORS_PER_STRIP)(None)


def _add_strip(typing: Any, total: Any, scales: Any, rows: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, scales = arguments[:2]
        first = builder.bitcast(_address(context, builder, *arguments[2:], count=STRIP), HALVES.as_pointer())
        for place in range(VECTORS_PER_STRIP):
            values = _widen(builder, builder.load(builder.gep(first, [WORDS.element(place)]), align=2))
            scaled = builder.fmul(scales, values, flags=["contract"])
            added = builder.fadd(builder.extract_value(total, place), scaled, flags=["contract"])
            total = builder.insert_value(total, added, place)
        return total

    return strip(strip, vector, HALF_ROWS, types.intp, types.intp), generate


def _store_strip(typing: Any, rows: Any, place: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows, place, value = arguments
        first_vector = builder.mul(place, place.type(VECTORS_PER_STRIP))
        first = vector_address(context, builder, rows, first_vector, VECTORS_PER_STRIP)
        builder.store(value, builder.bitcast(first, value.type.as_pointer()), align=4)

    return types.void(FLOAT_ROWS, types.intp, strip), generate


full_half: Any = intrinsic(_full_half)  # full_half(rows, row, column): that number in every lane
zero_strip: Any = intrinsic(_zero_strip)
add_strip: Any = intrinsic(_add_strip)  # add_strip(total, scales, rows, row, column): the STRIP numbers from there on
store_strip: Any = intrinsic(_store_strip)  # store_strip(rows, place, strip): counted in strips from the table's start
