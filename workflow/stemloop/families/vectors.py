"""Short vectors of integers for Numba, so that one instruction works on many cells of an alignment.

Numba's own vectoriser cannot keep a running score in registers, or add with saturation. LLVM turns these operations
into whatever the processor has, such as AVX2 or NEON. Loads and stores do not check their bounds.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as _intrinsic
from numba.extending import models, register_model

intrinsic: Any = _intrinsic  # Numba hides the first parameter from callers, which mypy cannot know

BYTE_LANES = 128  # of a vector of int8
WORD_LANES = 32  # of a vector of int16
_INDEX = ir.IntType(32)


class _Vector(types.Type):
    def __init__(self, item: Any) -> None:
        self.item = item
        self.lanes = BYTE_LANES if item.bitwidth == 8 else WORD_LANES
        self.llvm = ir.VectorType(ir.IntType(item.bitwidth), self.lanes)
        super().__init__(f"Vector({item})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    start = builder.gep(context.make_array(array_type)(context, builder, array).data, [index])
    return builder.bitcast(start, _Vector(array_type.dtype).llvm.as_pointer())


def _shuffled(builder: Any, first: Any, second: Any, places: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INDEX, len(places)), places))


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The items of a one-dimensional array from `index` on."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=1)

    return _Vector(array.dtype)(array, types.intp), build


@intrinsic
def store(_: Any, array: Any, vector: Any) -> Any:
    """Write a vector to the start of an array."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[1], _address(context, builder, array, values[0], _INDEX(0)), align=1)

    return types.void(array, vector), build


@intrinsic
def repeated(_: Any, value: Any) -> Any:
    """An int8 or an int16 in every lane."""
    vector = _Vector(value)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(ir.Constant(vector.llvm, None), values[0], _INDEX(0))
        return _shuffled(builder, first, first, [0] * vector.lanes)

    return vector(value), build


def _by_lane(operation: Callable[[Any, Any, Any], Any]) -> Any:
    def define(_: Any, first: Any, second: Any) -> Any:
        return first(first, first), lambda context, builder, signature, values: operation(builder, *values)

    return intrinsic(define)


def _saturating_sum(builder: Any, first: Any, second: Any) -> Any:
    kind = first.type
    name = f"llvm.sadd.sat.v{kind.count}i{kind.element.width}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind, kind]), name)
    return builder.call(function, [first, second])


add = _by_lane(lambda builder, first, second: builder.add(first, second))
subtract = _by_lane(lambda builder, first, second: builder.sub(first, second))
add_saturating = _by_lane(_saturating_sum)  # stops at the type's least and greatest value
maximum = _by_lane(
    lambda builder, first, second: builder.select(builder.icmp_signed(">", first, second), first, second)
)


@intrinsic
def where_greater(_: Any, first: Any, second: Any, if_so: Any, otherwise: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.icmp_signed(">", values[0], values[1]), values[2], values[3])

    return first(first, first, first, first), build


@intrinsic
def any_greater(_: Any, first: Any, second: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.icmp_signed(">", *values), ir.IntType(first.lanes))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(first, first), build


@intrinsic(prefer_literal=True)
def shifted(_: Any, vector: Any, steps: Any) -> Any:
    """Lane k takes the value of lane k - `steps`, or zero. `steps` must be a constant."""
    if not isinstance(steps, types.IntegerLiteral):
        return None
    sources = [lane - steps.literal_value for lane in range(vector.lanes)]

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        places = [source if 0 <= source < vector.lanes else vector.lanes for source in sources]
        return _shuffled(builder, values[0], ir.Constant(vector.llvm, None), places)

    return vector(vector, steps), build
