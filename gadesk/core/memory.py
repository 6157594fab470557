"""Raw memory inside kernels. numba's own slice assignment takes seconds to compile and copies slowly."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gadesk.core.arrays import Array
from gadesk.core.jit import helper

COPYING_SECONDS = 6e-11
"""Roughly what copying a byte of a large population takes."""


@intrinsic  # type: ignore[untyped-decorator]
def _move(_: Any, source: Any, target: Any, count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        origin = context.make_array(source)(context, builder, arguments[0])
        destination = context.make_array(target)(context, builder, arguments[1])
        cgutils.raw_memmove(builder, destination.data, origin.data, arguments[2], source.dtype.bitwidth // 8)

    if source.dtype == target.dtype and source.layout == target.layout == "C":
        return types.void(source, target, types.intp), generate
    return None


@helper
def copy(source: Array, target: Array) -> None:
    """Copy as much as both arrays hold. They may overlap."""
    _move(source, target, min(source.size, target.size))


def _block_swapper(width: int) -> Any:
    """For arrays of at least `width` bytes. The last block may overlap another, so it is read first."""
    block = ir.VectorType(ir.IntType(8), width)

    def swap_blocks(_: Any, first: Any, second: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
            arrays = [context.make_array(first)(context, builder, each) for each in arguments]
            step = cgutils.intp_t(width)
            last = builder.sub(builder.mul(arrays[0].nitems, arrays[0].itemsize), step)

            def blocks_at(offset: Any) -> list[Any]:
                return [
                    cgutils.pointer_add(builder, each.data, offset, block.as_pointer()) for each in arrays
                ]

            def read(offset: Any) -> list[Any]:
                return [builder.load(each, align=1) for each in blocks_at(offset)]

            def write(values: list[Any], offset: Any) -> None:
                for value, place in zip(reversed(values), blocks_at(offset), strict=True):
                    builder.store(value, place, align=1)

            ends = read(last)
            with cgutils.for_range_slice(builder, cgutils.intp_t(0), last, step) as (offset, _):
                write(read(offset), offset)
            write(ends, last)

        return (types.void(first, second), generate) if first == second and first.layout == "C" else None

    return intrinsic(swap_blocks)


_swap_by_64, _swap_by_8 = _block_swapper(64), _block_swapper(8)


@helper
def swap(first: Array, second: Array) -> None:
    """Exchange the contents of two separate rows of equal length."""
    size = len(first) * first.itemsize
    if size >= 64:
        _swap_by_64(first, second)
    elif size >= 8:
        _swap_by_8(first, second)
    else:
        for place in range(len(first)):
            first[place], second[place] = second[place], first[place]


def _reinterpreter(source: Any, target: Any) -> Any:
    def reinterpret(_: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.bitcast(arguments[0], context.get_value_type(target))

        return target(source), generate

    return intrinsic(reinterpret)


float_from_bits = _reinterpreter(types.int64, types.float64)
bits_of_float = _reinterpreter(types.float64, types.int64)
