"""A SIMD vector type for kernels: sixteen floats that stay in registers, which numba's loops over arrays never do.

LLVM lowers it to whatever the processor has. A vector exists only inside a kernel, where `+ * /` work lane by lane.
As in the rest of a kernel, bounds are checked only with NUMBA_BOUNDSCHECK=1.
Each `_name` function below gives numba a signature and the code that generates its LLVM instructions.
"""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from recommender.engine.data import Floats

LANES = 16
VECTOR = ir.VectorType(ir.FloatType(), LANES)
WORDS = ir.VectorType(ir.IntType(32), LANES)
FLOAT_ROWS = types.Array(types.float32, 2, "C")
# The distinct entries of a symmetric outer product fit in nine vectors. Each is the left vector rotated by the first
# of these numbers of lanes, times the right vector rotated by the second.
ROTATIONS = [(left, -right) for right in (0, 3, 6) for left in (0, 1, 2)]


def aligned(*shape: int) -> Floats:
    """An empty array that starts on a cache line. In numpy's own arrays, each vector may straddle two."""
    size = math.prod(shape)
    memory = np.empty(size + LANES, np.float32)
    first = -memory.ctypes.data // memory.itemsize % LANES
    return memory[first : first + size].reshape(shape)


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


register_model(VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))  # type: ignore[no-untyped-call]
vector = VectorType()
triangle = types.UniTuple(vector, len(ROTATIONS))  # type: ignore[no-untyped-call]


def _constant(number: int) -> Any:
    return ir.Constant(ir.IntType(32), number)


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, WORDS(lanes))


def _rotate(builder: Any, source: Any, steps: int) -> Any:
    return _shuffle(builder, source, source, [(lane + steps) % LANES for lane in range(LANES)])


def _broadcast(builder: Any, number: Any) -> Any:
    first = builder.insert_element(ir.Constant(VECTOR, None), number, _constant(0))
    return _shuffle(builder, first, first, [0] * LANES)


def _multiply_add(builder: Any, total: Any, left: Any, right: Any) -> Any:
    return builder.fadd(total, builder.fmul(left, right, flags=["contract"]), flags=["contract"])


def check_bounds(context: Any, builder: Any, first: Any, count: int, size: Any) -> None:
    """Of `count` numbers from `first` on. It generates nothing unless numba checks bounds."""
    if context.enable_boundscheck:
        for place in (first, builder.add(first, first.type(count - 1))):
            cgutils.do_boundscheck(context, builder, place, size)  # type: ignore[no-untyped-call]


def vector_address(context: Any, builder: Any, rows: Any, place: Any, count: int = 1) -> Any:
    """Where `count` vectors start."""
    array = context.make_array(FLOAT_ROWS)(context, builder, rows)
    check_bounds(context, builder, builder.mul(place, place.type(LANES)), count * LANES, array.nitems)
    return builder.gep(builder.bitcast(array.data, VECTOR.as_pointer()), [place])


def _zeros(typing: Any) -> Any:
    return vector(), lambda *_: ir.Constant(VECTOR, None)


def _zero_triangle(typing: Any) -> Any:
    return triangle(), lambda *_: ir.Constant(ir.ArrayType(VECTOR, len(ROTATIONS)), None)


def _full(typing: Any, number: Any) -> Any:
    return vector(types.float32), lambda _context, builder, _signature, arguments: _broadcast(builder, *arguments)


def _load(typing: Any, rows: Any, row: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(vector_address(context, builder, *arguments), align=4)

    return vector(FLOAT_ROWS.copy(readonly=True), types.intp), generate


def _store(typing: Any, rows: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], vector_address(context, builder, *arguments[:2]), align=4)

    return types.void(FLOAT_ROWS, types.intp, vector), generate


def _prefetch(typing: Any, array: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(first, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[ir.IntType(32)] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, *map(_constant, (0, 3, 1))])  # for reading, into every cache, as data

    return types.void(array, types.intp), generate


def _add_scaled(typing: Any, total: Any, scale: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, scale, value = arguments
        return _multiply_add(builder, total, _broadcast(builder, scale), value)

    return vector(vector, types.float32, vector), generate


def _add_outer(typing: Any, total: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, left, right = arguments
        for place, (left_steps, right_steps) in enumerate(ROTATIONS):
            rotated = _rotate(builder, left, left_steps), _rotate(builder, right, right_steps)
            added = _multiply_add(builder, builder.extract_value(total, place), *rotated)
            total = builder.insert_value(total, added, place)
        return total

    return triangle(triangle, vector, vector), generate


def _root(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(VECTOR, [VECTOR])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.sqrt.v16f32"), arguments)  # type: ignore[no-untyped-call]

    return vector(vector), generate


def _unpack(typing: Any, packed: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = builder.bitcast(*arguments, WORDS)
        halves = builder.and_(words, WORDS(-1 << 16)), builder.shl(words, WORDS(16))
        return context.make_tuple(builder, signature.return_type, [builder.bitcast(half, VECTOR) for half in halves])

    return types.UniTuple(vector, 2)(vector), generate  # type: ignore[no-untyped-call]


def _define(operation: Any, instruction: str) -> None:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=["contract"])

    type_callable(operation)(lambda _: lambda left, right: vector if left == right == vector else None)
    lower_builtin(operation, vector, vector)(generate)  # type: ignore[no-untyped-call]


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
zeros: Any = intrinsic(_zeros)
zero_triangle: Any = intrinsic(_zero_triangle)
full: Any = intrinsic(_full)  # full(number): the same in every lane
load: Any = intrinsic(_load)  # load(rows, place): a vector of a float32 table, counted from its start
store: Any = intrinsic(_store)  # store(rows, place, vector)
prefetch: Any = intrinsic(_prefetch)  # prefetch(array, place): a hint, harmless even beyond the array
add_scaled: Any = intrinsic(_add_scaled)  # add_scaled(total, scale, vector): total + scale * vector
add_outer: Any = intrinsic(_add_outer)  # add_outer(triangle, left, right), where one vector is a multiple of the other
root: Any = intrinsic(_root)  # root(vector): square roots
unpack: Any = intrinsic(_unpack)  # unpack(vector): two vectors, from the two bfloat16 numbers in each lane
