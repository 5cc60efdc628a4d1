"""Vectors of sixteen floats for kernels. They stay in registers, which loops over arrays never manage.

LLVM lowers them to whatever the processor has. They exist only inside kernels. Nothing here checks bounds.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 16
VECTOR = ir.VectorType(ir.FloatType(), LANES)
FLOAT_ROWS = types.Array(types.float32, 2, "C")


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))  # type: ignore[no-untyped-call]
vector = VectorType()
square = types.UniTuple(vector, LANES)  # type: ignore[no-untyped-call]


def _constant(number: int) -> Any:
    return ir.Constant(ir.IntType(32), number)


def _spread(builder: Any, source: Any, lane: int) -> Any:
    return builder.shuffle_vector(source, source, ir.Constant(ir.VectorType(ir.IntType(32), LANES), [lane] * LANES))


def _multiply_add(builder: Any, total: Any, left: Any, right: Any) -> Any:
    return builder.fadd(total, builder.fmul(left, right, flags=["contract"]), flags=["contract"])


def _address(context: Any, builder: Any, rows: Any, row: Any) -> Any:
    first = context.make_array(FLOAT_ROWS)(context, builder, rows).data
    return builder.gep(builder.bitcast(first, VECTOR.as_pointer()), [row])


def _zeros(typing: Any) -> Any:
    return vector(), lambda *_: ir.Constant(VECTOR, None)


def _zero_square(typing: Any) -> Any:
    return square(), lambda *_: ir.Constant(ir.ArrayType(VECTOR, LANES), None)


def _load(typing: Any, rows: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, *arguments), align=4)

    return vector(FLOAT_ROWS, types.intp), generate


def _store(typing: Any, rows: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, *arguments[:2]), align=4)

    return types.void(FLOAT_ROWS, types.intp, vector), generate


def _store_square(typing: Any, rows: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        for lane in range(LANES):
            address = _address(context, builder, arguments[0], _constant(lane))
            builder.store(builder.extract_value(arguments[1], lane), address, align=4)

    return types.void(FLOAT_ROWS, square), generate


def _add_scaled(typing: Any, total: Any, scale: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, scale, value = arguments
        scales = _spread(builder, builder.insert_element(value, scale, _constant(0)), 0)
        return _multiply_add(builder, total, scales, value)

    return vector(vector, types.float32, vector), generate


def _add_outer(typing: Any, total: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, left, right = arguments
        for lane in range(LANES):
            row = _multiply_add(builder, builder.extract_value(total, lane), _spread(builder, left, lane), right)
            total = builder.insert_value(total, row, lane)
        return total

    return square(square, vector, vector), generate


zeros: Any = intrinsic(_zeros)
zero_square: Any = intrinsic(_zero_square)
load: Any = intrinsic(_load)  # load(rows, row): one row of a float32 array that is LANES wide
store: Any = intrinsic(_store)  # store(rows, row, vector)
store_square: Any = intrinsic(_store_square)  # store_square(rows, square): into the first LANES rows
add_scaled: Any = intrinsic(_add_scaled)  # add_scaled(total, scale, vector): total + scale * vector
add_outer: Any = intrinsic(_add_outer)  # add_outer(square, left, right): square + the outer product
