"""Shorter LLVM code for the commonest operations in kernels: items, rows and `in`.

numba copies an array's whole description to the stack at each use, and leaves it to LLVM to take that away
again. Such code was a third of all that a kernel came to. The rest goes numba's way.
Slices do too: with selections in place of its branches, fitting a formula's constants took twice as long.
"""

import operator
from functools import reduce
from typing import Any

from numba import types
from numba.core import cgutils, imputils
from numba.cpython import listobj
from numba.np import arrayobj

REGISTRY: Any = imputils.Registry("gadesk")


class _Array:
    """Writes the code that uses one array."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self._context, self._builder, self._kind, self._value = context, builder, kind, value
        self.shape = [self._field("shape", axis) for axis in range(kind.ndim)]

    def _field(self, name: str, *axis: int) -> Any:
        position = self._context.data_model_manager[self._kind].get_field_position(name)
        return self._builder.extract_value(self._value, [position, *axis])

    def _strides(self) -> list[Any]:
        return [self._field("strides", axis) for axis in range(self._kind.ndim)]

    def _address(self, places: list[Any]) -> Any:
        layout = self._kind.layout
        strides = self._strides() if layout == "A" else None
        data = self._field("data")
        return cgutils.get_item_pointer2(
            self._context, self._builder, data, self.shape, strides, layout, places
        )

    def _place(self, axis: int, index_kind: Any, index: Any) -> Any:
        """A negative index counts from the end."""
        place = arrayobj.fix_integer_index(self._context, self._builder, index_kind, index, self.shape[axis])
        if self._context.enable_boundscheck:
            cgutils.do_boundscheck(self._context, self._builder, place, self.shape[axis], axis)
        return place

    def item(self, index_kind: Any, index: Any) -> Any:
        """Its address."""
        if isinstance(index_kind, types.Integer):
            return self._address([self._place(0, index_kind, index)])
        parts = zip(index_kind, cgutils.unpack_tuple(self._builder, index, len(index_kind)), strict=True)
        return self._address([self._place(axis, *part) for axis, part in enumerate(parts)])

    def row(self, kind: Any, index_kind: Any, index: Any) -> Any:
        builder, shape, strides = self._builder, self.shape[1:], self._strides()[1:]
        fields = {
            "data": self._address([self._place(0, index_kind, index)]),
            "nitems": reduce(lambda one, other: builder.mul(one, other, flags=["nsw"]), shape),
            "itemsize": self._field("itemsize"),
            "parent": self._field("parent"),
            "meminfo": self._field("meminfo"),
        }
        model = self._context.data_model_manager[kind]
        view = model.get_value_type()(None)
        for name, value in fields.items():
            view = builder.insert_value(view, value, model.get_field_position(name))
        for name, values in (("shape", shape), ("strides", strides)):
            for axis, value in enumerate(values):
                view = builder.insert_value(view, value, [model.get_field_position(name), axis])
        return view


def _is_item(kind: Any, index_kind: Any) -> bool:
    """Whether the index is a whole number for each axis."""
    parts = index_kind.types if isinstance(index_kind, types.BaseTuple) else [index_kind]
    return len(parts) == kind.ndim and all(isinstance(each, types.Integer) for each in parts)


def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (kind, index_kind), (value, index) = signature.args, arguments
    array = _Array(context, builder, kind, value)
    if _is_item(kind, index_kind):
        return arrayobj.load_item(context, builder, kind, array.item(index_kind, index))
    if isinstance(index_kind, types.BaseTuple):
        return arrayobj.getitem_array_tuple(context, builder, signature, arguments)
    return array.row(signature.return_type, index_kind, index)


def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    (kind, index_kind, item_kind), (value, index, item) = signature.args, arguments
    if _is_item(kind, index_kind):
        address = _Array(context, builder, kind, value).item(index_kind, index)
        arrayobj.store_item(
            context, builder, kind, context.cast(builder, item, item_kind, kind.dtype), address
        )
    else:
        arrayobj.setitem_array(context, builder, signature, arguments)


def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return _Array(context, builder, signature.args[0], arguments[0]).shape[0]


def _contains(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """numba would compile a loop, for LLVM to unroll."""
    (options_kind, kind), (options, value) = signature.args, arguments
    if options_kind.dtype != kind:
        return listobj.in_seq(context, builder, signature, arguments)
    matches = [builder.icmp_signed("==", each, value) for each in cgutils.unpack_tuple(builder, options)]
    return reduce(builder.or_, matches)


REGISTRY.lower(operator.getitem, types.Array, types.Integer)(_get_item)
REGISTRY.lower(operator.getitem, types.Array, types.BaseTuple)(_get_item)
REGISTRY.lower(operator.setitem, types.Array, types.Any, types.Any)(_set_item)
REGISTRY.lower(len, types.Array)(_length)
REGISTRY.lower(operator.contains, types.UniTuple, types.Integer)(_contains)
