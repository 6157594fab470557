"""Names for the arrays that pass between layers, and the check made before a kernel sees one."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gadesk.core.errors import InputError

Array = NDArray[Any]
Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Bytes = NDArray[np.uint8]

BYTE, INTEGER = np.dtype(np.uint8), np.dtype(np.int64)
"""For what happens in every generation: given a plain `np.int64`, NumPy takes longer to make an array."""

Genomes = Array
"""A row an individual. The encoding decides the type of a gene."""

Data = Mapping[str, Array]


def require(data: Data, name: str, dtype: DTypeLike, *shape: int | None, finite: bool = True) -> Array:
    """`data[name]`, if it has this type and shape. None in the shape stands for any size."""
    array = data.get(name)
    if array is None:
        raise InputError(f"the array {name!r} is missing")
    sizes_match = array.ndim == len(shape) and all(
        wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=True)
    )
    if array.dtype != dtype or not sizes_match or not array.flags.c_contiguous:
        raise InputError(f"the array {name!r} has the wrong type or shape")
    if finite and not np.isfinite(array).all():
        raise InputError(f"the array {name!r} holds a value that is not a finite number")
    return array
