"""The fused multiply-add, and sums in a fixed number of lanes.

A compiler that may reorder a sum suits the order to the processor. Here term i always goes to lane i mod 16,
however many lanes one register holds, which is as fast and rounds alike everywhere.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from gadesk.core.arrays import Array
from gadesk.core.jit import helper

LANES = 16


class _Lanes(types.Type):  # type: ignore[misc]
    """That many floats, which live in registers."""


_LANES = _Lanes("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.DoubleType(), LANES))


def _picked(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(lanes))(lanes))


def _lanes_at(context: Any, builder: Any, kind: Any, value: Any, start: Any) -> Any:
    array = context.make_array(kind)(context, builder, value)
    if context.enable_boundscheck:
        cgutils.do_boundscheck(context, builder, builder.add(start, start.type(LANES - 1)), array.nitems)
    vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    return builder.bitcast(builder.gep(array.data, [start]), vector.as_pointer())


def _is_row(kind: Any, *dtypes: Any) -> bool:
    return bool(kind.ndim == 1 and kind.layout == "C" and kind.dtype in dtypes)


@intrinsic  # type: ignore[untyped-decorator]
def fma(_: Any, factor: Any, other: Any, addend: Any) -> Any:
    """`factor * other + addend` with one rounding, for three numbers or three sets of lanes."""
    kind = _LANES if addend == _LANES else types.float64
    name = f"llvm.fma.v{LANES}f64" if addend == _LANES else "llvm.fma.f64"

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        shape = ir.FunctionType(arguments[0].type, [arguments[0].type] * 3)
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), arguments)

    return kind(kind, kind, kind), generate


@intrinsic  # type: ignore[untyped-decorator]
def add(_: Any, one: Any, other: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _context, builder, _signature, arguments: builder.fadd(*arguments)


@intrinsic  # type: ignore[untyped-decorator]
def subtract(_: Any, one: Any, other: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _context, builder, _signature, arguments: builder.fsub(*arguments)


@intrinsic  # type: ignore[untyped-decorator]
def broadcast(_: Any, value: Any) -> Any:
    """One number in every lane."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        empty = context.get_constant_null(_LANES)
        return _picked(builder, builder.insert_element(empty, arguments[0], ir.IntType(32)(0)), [0] * LANES)

    return _LANES(types.float64), generate


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, row: Any, start: Any) -> Any:
    """The floats or bytes of a contiguous row from `start` on."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        loaded = builder.load(_lanes_at(context, builder, row, *arguments), align=1)
        if row.dtype == types.uint8:
            return builder.uitofp(loaded, context.get_value_type(_LANES))
        return loaded

    return (_LANES(row, types.intp), generate) if _is_row(row, types.float64, types.uint8) else None


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, row: Any, start: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _lanes_at(context, builder, row, *arguments[:2]), align=1)

    return (types.void(row, types.intp, _LANES), generate) if _is_row(row, types.float64) else None


@intrinsic  # type: ignore[untyped-decorator]
def sum_lanes(_: Any, lanes: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        sums = arguments[0]
        width = LANES
        while width > 1:
            width //= 2
            lower = _picked(builder, sums, list(range(width)))
            sums = builder.fadd(lower, _picked(builder, sums, list(range(width, 2 * width))))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float64(_LANES), generate


@helper
def dots(first: Array, second: Array, other: Array) -> tuple[float, float]:
    """Each of two rows' sum of products with a third, which is read only once."""
    whole = len(first) - len(first) % LANES
    first_sums = second_sums = broadcast(0.0)
    for start in range(0, whole, LANES):
        factors = load(other, start)
        first_sums = fma(load(first, start), factors, first_sums)
        second_sums = fma(load(second, start), factors, second_sums)
    first_rest = second_rest = 0.0
    for index in range(whole, len(first)):
        first_rest = fma(first[index], other[index], first_rest)
        second_rest = fma(second[index], other[index], second_rest)
    return sum_lanes(first_sums) + first_rest, sum_lanes(second_sums) + second_rest


@helper
def dot(one: Array, other: Array) -> float:
    """The sum of products, over the length of the first row."""
    return dots(one, one, other)[0]  # The compiler drops the sum that is not used.
