"""Reads what a user's function returns as objectives and constraint values."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.errors import excerpt
from gadesk.core.text import counted

_FLOATS = frozenset((float, np.float64))
_NUMBERS = _FLOATS | {int, np.int64, np.int32, np.float32}
_DOUBLE = np.dtype(float)


class BadReturn(Exception):
    pass


class Signature(NamedTuple):
    """What the recipe says that the function takes and returns."""

    batch: bool
    goals: int
    inequalities: int
    equalities: int
    undivided: bool = False
    """Whether a batch must reach the function in one piece."""

    @property
    def width(self) -> int:
        return self.goals + self.inequalities + self.equalities

    @property
    def divisions(self) -> set[int]:
        """The places at which a part must end."""
        return {self.goals, self.goals + self.inequalities}

    def __str__(self) -> str:
        objectives = "a number" if self.goals == 1 else f"{self.goals} numbers, one for each goal"
        if self.width == self.goals:
            return objectives
        parts = [f"{objectives}, then {counted(self.inequalities, 'constraint value')}"]
        if self.equalities:
            parts.append(counted(self.equalities, "equality value"))
        return " and ".join(parts)


def one_row(value: Any, signature: Signature) -> Sequence[float]:
    """The values of one individual."""
    if isinstance(value, (tuple, list)):
        parts = value
    elif isinstance(value, (float, int)) and signature.width == 1:
        return (float(value),)
    else:
        parts = (value,)
    row = _plain_row(parts, signature)
    if row is None:
        arrays = [_numbers(part, value, signature).reshape(1, -1) for part in parts]
        row = _joined(arrays, signature)[0].tolist()
    return row


def _plain_row(parts: Sequence[Any], signature: Signature) -> list[float] | None:
    """The quick way, for numbers in the declared shape. NumPy would take longer than most functions do."""
    _, goals, inequalities, equalities, _ = signature
    row: list[float] = []
    for part in parts:
        kind = type(part)
        if kind in _FLOATS:
            row.append(part)
            continue
        start = len(row)
        if kind is list or kind is tuple:
            for each in part:
                if type(each) not in _NUMBERS:
                    return None
                row.append(float(each))
        elif kind is np.ndarray and part.dtype is _DOUBLE and part.ndim == 1:
            row += part.tolist()
        elif kind in _NUMBERS:
            row.append(float(part))
        else:
            return None
        if len(parts) > 1 and (start < goals < len(row) or start < goals + inequalities < len(row)):
            return None
    return row if len(row) == goals + inequalities + equalities else None


def rows_of(values: Sequence[float] | Array, width: int) -> Floats:
    """From the values of one individual after another."""
    return np.fromiter(values, float, len(values)).reshape(-1, width)


def each_row(values: Sequence[Any] | Array, signature: Signature) -> Floats:
    """From what each individual would return."""
    if not (signature.width == 1 and _FLOATS.issuperset(map(type, values))):
        values = [number for value in values for number in one_row(value, signature)]
    return rows_of(values, signature.width)


def batch_rows(value: Any, count: int, signature: Signature) -> Floats:
    """A tuple holds parts with a row an individual. Anything else holds what each individual would return."""
    if (
        type(value) is np.ndarray
        and value.dtype == float
        and value.shape == (count,)
        and signature.width == 1
    ):
        return value[:, None].copy()  # The function may use its array again.
    has_parts = isinstance(value, tuple) and all(_length(part) is not None for part in value)
    parts = value if has_parts else [value]
    if any(_length(part) != count for part in parts):
        raise BadReturn(f"must return a score for each of the {count:,} individuals of a batch")
    if (
        isinstance(value, list | tuple)
        and not has_parts
        and any(isinstance(row, list | tuple) for row in value)
    ):
        return each_row(value, signature)
    arrays = [_numbers(part, value, signature) for part in parts]
    return _joined([array.reshape(count, array.size // count) for array in arrays], signature)


def _length(value: Any) -> int | None:
    try:
        return len(value)
    except TypeError:
        return None


def _unmasked(part: Any) -> Any:
    """A masked value is invalid. As an array it would pass for whatever lies under its mask."""
    return part.astype(float).filled(np.nan) if np.ma.is_masked(part) else part


def _numbers(part: Any, whole: Any, signature: Signature) -> Array:
    try:
        array = np.asarray(_unmasked(part))
        if array.dtype == object:  # Such as fractions. NumPy would read None as NaN.
            array = np.array([each.__float__() for each in array.flat]).reshape(array.shape)
    except (AttributeError, TypeError, ValueError):
        array = np.array("")
    if array.dtype.kind not in "biuf":
        raise BadReturn(f"must return {signature}, not {excerpt(whole)}")
    return array


def _joined(parts: Sequence[Array], signature: Signature) -> Floats:
    """Parts with a row an individual, side by side."""
    ends = list(accumulate((part.shape[1] for part in parts), initial=0))
    if ends[-1] > signature.width and signature.width == 1:
        extra = ends[-1] - 1
        goals = '"minimise", "minimise"' if extra == 1 else '"minimise", "minimise", …'
        raise BadReturn(
            f"returns {ends[-1]:,} values, so say what they mean: set constraints = {extra} if the first is "
            "the score and a value of at most 0 meets a constraint, "
            f"or goal = [{goals}] if each is an objective"
        )
    if ends[-1] != signature.width:
        raise BadReturn(f"must return {signature}, but returns {counted(ends[-1], 'value')}")
    if len(parts) > 1 and not signature.divisions <= set(ends):
        sizes = ", ".join(str(part.shape[1]) for part in parts)
        raise BadReturn(f"must return {signature}, but its parts have the sizes {sizes}")
    for part, end in zip(parts, ends[1:], strict=True):
        if part.dtype == bool and part.size and end > signature.goals:
            raise BadReturn(
                "must give each constraint as a number, at most 0 where it is met, and not as True or False"
            )
    return np.concatenate(parts, axis=1, dtype=float)
