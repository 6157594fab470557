"""Raw memory inside kernels. numba's own slice assignment takes seconds to compile and copies slowly."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gadesk.core.arrays import Array
from gadesk.core.jit import helper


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


def _reinterpreter(source: Any, target: Any) -> Any:
    def reinterpret(_: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return builder.bitcast(arguments[0], context.get_value_type(target))

        return target(source), generate

    return intrinsic(reinterpret)


float_from_bits = _reinterpreter(types.int64, types.float64)
bits_of_float = _reinterpreter(types.float64, types.int64)
