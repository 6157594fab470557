"""Calling compiled code by its address.

A kernel usually gets its own copy of all that it calls. A large part that is called by address is compiled
once for all callers, and only if it turns out to be needed.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def apart(function: Any, *kinds: Any) -> tuple[Any, Any]:
    """For a helper that takes arguments of these types and returns nothing. Kernels may use both results.

    The first gives the helper's address. The second calls it, given that address and a tuple of arguments.
    """

    def address(_: Any) -> Any:
        function.compile(kinds)
        compiled = function.overloads[kinds]

        def generate(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
            context.add_linking_libs([compiled.library])
            return builder.ptrtoint(context.declare_function(builder.module, compiled.fndesc), cgutils.intp_t)

        return types.intp(), generate

    def call(_: Any, _address: Any, _given: Any) -> Any:
        def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
            convention = context.call_conv
            target = builder.inttoptr(
                arguments[0], convention.get_function_type(types.none, kinds).as_pointer()
            )
            values = cgutils.unpack_tuple(builder, arguments[1], len(kinds))
            status, _ = convention.call_function(builder, target, types.none, kinds, values)
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)

        return types.void(types.intp, types.Tuple(kinds)), generate

    return intrinsic(address), intrinsic(call)
