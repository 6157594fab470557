"""Reads what a user's function returns as objectives and constraint values."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.errors import excerpt
from gadesk.core.text import counted

_FLOATS = frozenset((float, np.float64))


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


def one_number(value: Any, signature: Signature) -> float:
    """The score of one individual, where nothing else is declared."""
    return float(value) if isinstance(value, int | float) else one_row(value, signature)[0]


def one_row(value: Any, signature: Signature) -> list[float]:
    """The values of one individual."""
    parts = value if isinstance(value, tuple | list) else [value]
    row = _plain_row(parts, signature)
    if row is None:
        row = _joined([_numbers(part, value, signature).reshape(1, -1) for part in parts], signature)[
            0
        ].tolist()
    return row


def _plain_row(parts: Sequence[Any], signature: Signature) -> list[float] | None:
    """The quick way, for floats in the declared shape. NumPy would take longer than most functions do."""
    row: list[float] = []
    ends = set()
    for part in parts:
        if type(part) in _FLOATS:
            row.append(part)
        elif type(part) is np.ndarray and part.dtype == float and part.ndim == 1:
            row += part.tolist()
        elif type(part) in (list, tuple) and _FLOATS.issuperset(map(type, part)):
            row += part
        else:
            return None
        ends.add(len(row))
    is_divided = len(parts) == 1 or signature.divisions <= ends
    return row if len(row) == signature.width and is_divided else None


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
        return np.array([one_row(row, signature) for row in value])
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
