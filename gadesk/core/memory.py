"""Copying inside kernels. numba's own slice assignment takes seconds to compile and copies slowly."""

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
    """Copy as much as both rows hold. They may overlap."""
    _move(source, target, min(len(source), len(target)))


@helper
def copy_row(source: Array, source_row: int, target: Array, target_row: int) -> None:
    copy(source[source_row], target[target_row])
