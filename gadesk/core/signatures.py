"""The types of a kernel's arguments as plain data, and back."""

import pkgutil
from typing import Any

import numpy as np
from numba import from_dtype, types

_BYTES = types.ByteArray(types.uint8, 1, "C")


def as_data(kind: Any) -> Any:
    """Such as "int64", "float64 2 C" for a table, "x=int32,y=int32" for an aligned record, and a list or a
    dict for a plain or a named tuple."""
    if isinstance(kind, types.BaseNamedTuple):
        owner = kind.instance_class
        return {f"{owner.__module__}:{owner.__qualname__}": [as_data(each) for each in kind]}
    if isinstance(kind, types.BaseTuple):
        return [as_data(each) for each in kind]
    if isinstance(kind, types.Array):
        return f"{as_data(kind.dtype)} {kind.ndim} {kind.layout}" + ("" if kind.mutable else " readonly")
    if isinstance(kind, types.Record):
        return ",".join(f"{name}={member}" for name, member in kind.members)
    return "bytearray" if kind == _BYTES else str(kind)


def from_data(data: Any) -> Any:
    if isinstance(data, dict):
        ((owner, fields),) = data.items()
        return types.BaseTuple.from_types([from_data(each) for each in fields], pkgutil.resolve_name(owner))
    if isinstance(data, list):
        return types.BaseTuple.from_types([from_data(each) for each in data])
    if " " in data:
        item, dimensions, layout, *rest = data.split()
        return types.Array(from_data(item), int(dimensions), layout, readonly=bool(rest))
    if "=" in data:
        members = [tuple(each.split("=")) for each in data.split(",")]
        return from_dtype(np.dtype(members, align=True))
    return {"bytearray": _BYTES, "bool": types.boolean}.get(data) or getattr(types, data)
