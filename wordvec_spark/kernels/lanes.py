"""32 float32 values that a kernel treats as one, so that LLVM keeps them in vector registers.

Left to itself, the compiler stores and reloads such a row at every step of a sparse loop.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from wordvec_spark.arrays import Floats
from wordvec_spark.kernels import LANES
from wordvec_spark.kernels.jit import address, repeated

_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


_lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def aligned_rows(count: int) -> Floats:
    """Zeroed room for `count` rows of lanes, flat, with no row straddling a cache line."""
    room = np.zeros((count + 1) * LANES, np.float32)
    skip = -room.ctypes.data % (4 * LANES) // 4
    return room[skip : skip + count * LANES]


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.bitcast(address(context, builder, signature, arguments), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, arguments), align=4)

    return _lanes(array, index), generate


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _pointer(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.void(array, index, lanes), generate


@intrinsic
def spread(_: Any, value: Any) -> Any:
    """The same value in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return repeated(builder, arguments[0], LANES)

    return _lanes(types.float32), generate


def _operation(result: Any, build: Callable[[Any, Any, Any], Any]) -> Any:
    def typed(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return build(builder, *arguments)

        return result(_lanes, _lanes), generate

    return intrinsic(typed)


def _less_mask(builder: Any, left: Any, right: Any) -> Any:
    mask = builder.bitcast(builder.fcmp_ordered("<", left, right), ir.IntType(LANES))
    return builder.zext(mask, ir.IntType(64))


add = _operation(_lanes, lambda builder, a, b: builder.fadd(a, b))
multiply = _operation(_lanes, lambda builder, a, b: builder.fmul(a, b))
divide = _operation(_lanes, lambda builder, a, b: builder.fdiv(a, b))
maximum = _operation(
    _lanes, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a)
)
minimum = _operation(
    _lanes, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b)
)
less_mask = _operation(types.uint64, _less_mask)  # Bit i is set if lane i is less.
