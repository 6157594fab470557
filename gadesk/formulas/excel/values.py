"""What a formula can give, and how one kind of value becomes another.

A value is live if it depends on a cell that may change. A live number is a term, in which NaN stands for any
error. A live value that may be text, or TRUE or FALSE, is an `Either`.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gadesk.encodings.tree import nodes
from gadesk.formulas.machine import FINITE
from gadesk.formulas.terms import FALLIBLE, Number, Term, apply, listed, pick, unless_undefined
from gadesk.readers.workbooks.addresses import Area
from gadesk.readers.workbooks.values import CellError, Constant

_NUMBER = re.compile(r"\s*([-+]?)\$?((?:\d{1,3}(?:,\d{3})+|\d+)\.?\d*|\.\d+)([eE][-+]?\d+)?\s*(%?)\s*")


class Unsupported(Exception):
    """gadesk cannot work out a formula. The message says why, and follows the name of the cell."""


class Failure(Exception):
    """A formula gives one of Excel's errors."""

    def __init__(self, error: CellError = CellError.VALUE) -> None:
        self.error = error


@dataclass(frozen=True, eq=False, slots=True)
class Either:
    """The case at a live place, which is counted from 0. At most one case is a number."""

    place: Term
    cases: tuple[Constant | Term, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Comparing:
    """The text of a criterion such as ">" & B2, where B2 is live."""

    sign: str
    number: Term


Scalar = Constant | Term | Either | Comparing
LIVE = (Term, Either, Comparing)


class Grid:
    """An array, or the values of a range. The cells go row by row."""

    def __init__(self, height: int, width: int, cells: Sequence[Scalar]) -> None:
        self.height = height
        self.width = width
        self.cells = cells
        self.memory: dict[object, Any] = {}
        """What functions have worked out about it, since many formulas may read one range."""

    def row(self, place: int) -> "Grid":
        return Grid(1, self.width, self.cells[place * self.width : (place + 1) * self.width])

    def column(self, place: int) -> "Grid":
        return Grid(self.height, 1, self.cells[place :: self.width])

    @cached_property
    def rows(self) -> list["Grid"]:
        return list(map(self.row, range(self.height)))

    @cached_property
    def columns(self) -> list["Grid"]:
        return list(map(self.column, range(self.width)))

    @cached_property
    def is_live(self) -> bool:
        return any(isinstance(cell, LIVE) for cell in self.cells)

    @cached_property
    def options(self) -> "Options":
        return Options(self.cells)

    def spread(self, height: int, width: int) -> Sequence[Scalar]:
        """Its cells in another shape. A single row or column is repeated, and what is lacking is #N/A."""
        if (height, width) == (self.height, self.width):
            return self.cells
        rows = [0] * height if self.height == 1 else range(height)
        columns = [0] * width if self.width == 1 else range(width)
        return [
            self.cells[row * self.width + column]
            if row < self.height and column < self.width
            else CellError.MISSING
            for row in rows
            for column in columns
        ]


@dataclass(frozen=True, eq=False)
class Areas:
    """Several ranges that are given as one."""

    areas: tuple[Area, ...]


@dataclass(frozen=True, eq=False)
class Choice:
    """One of several references or other values, at a live place."""

    place: Term
    cases: tuple["Value", ...]


Value = Scalar | Grid | Area | Areas | Choice


class Found(Term):
    """The result of a lookup, which knows when its error is #N/A."""

    __slots__ = ("missed",)

    def __init__(self, value: Term, missed: Number) -> None:
        super().__init__(FINITE, (value,))
        self.missed = missed


def finished(number: Number) -> Scalar:
    if isinstance(number, Term):
        return number
    return float(number) if math.isfinite(number) else CellError.NUMBER


def number_in(text: str) -> float | None:
    found = _NUMBER.fullmatch(text)
    if found is None:
        return None
    number = float(found[1] + found[2].replace(",", "") + (found[3] or "")) / (100 if found[4] else 1)
    return number if math.isfinite(number) else None


def as_number(value: Scalar) -> Number:
    if isinstance(value, float | Term):
        return value
    if isinstance(value, Either):
        return number_by_cases(value, as_number)
    if value is None or isinstance(value, bool):
        return float(value or 0)
    if isinstance(value, Comparing):
        raise Unsupported("it makes text of a number that depends on the cells to change")
    number = number_in(value) if isinstance(value, str) else None
    if number is None:
        raise Failure(value if isinstance(value, CellError) else CellError.VALUE)
    return number


def number_by_cases(value: Scalar, convert: Callable[[Scalar], Number]) -> Number:
    """`convert` sees each case of a live value apart."""
    if not isinstance(value, Either):
        return convert(value)
    numbers = []
    for case in value.cases:
        try:
            numbers.append(convert(case))
        except Failure:
            numbers.append(math.nan)
    if numbers == [0, 1]:
        return value.place
    return 1.0 - value.place if numbers == [1, 0] else pick(value.place, listed(numbers))


def as_truth(value: Scalar) -> Number:
    """1 or 0."""
    if isinstance(value, Either):
        return number_by_cases(value, as_truth)
    if isinstance(value, str):
        if value.upper() not in ("TRUE", "FALSE"):
            raise Failure
        return float(value.upper() == "TRUE")
    number = as_number(value)
    return 1.0 - apply(nodes.EQUAL, number, 0.0) if isinstance(number, Term) else float(number != 0)


def logical(truth: Number) -> Scalar:
    if isinstance(truth, Term):
        return Either(truth, (False, True))
    return bool(truth) if truth == truth else CellError.NUMBER


def as_text(value: Scalar) -> str:
    if isinstance(value, CellError):
        raise Failure(value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value + 0.0:.15G}"
    if value is None or isinstance(value, str):
        return value or ""
    raise Unsupported("it makes text of a number that depends on the cells to change")


def is_error(value: Scalar) -> Number:
    """1 or 0."""
    if isinstance(value, Term):
        return unless_undefined(value * 0.0, 1.0) if value.traits & FALLIBLE else 0.0
    if isinstance(value, Either):
        failed = list(map(is_error, value.cases))
        if all(each == 0 for each in failed):
            return is_error(value.place)
        return unless_undefined(pick(value.place, listed(failed)), 1.0)
    return float(isinstance(value, CellError))


class Options:
    """Values among which a live place picks."""

    def __init__(self, values: Sequence[Scalar]) -> None:
        self._others: dict[str | bool, int] = {}
        """The cases that are not numbers, each with its place."""
        has_number = False
        for value in values:
            for case in value.cases if isinstance(value, Either) else (value,):
                if isinstance(case, str | bool):
                    self._others.setdefault(case, len(self._others))
                else:
                    has_number = True
        self._numbers = listed(map(_number_within, values)) if has_number else None
        kinds = [number_by_cases(value, self._kind) for value in values] if self._others else []
        self._kinds = listed(kinds)
        missing = [float(value is CellError.MISSING) for value in values]
        self._missing = listed(missing) if any(missing) else None

    def _kind(self, case: Scalar) -> Number:
        return float(self._others[case] if isinstance(case, str | bool) else len(self._others))

    def at(self, place: Term) -> Scalar:
        """Beyond the ends is an error."""
        numbers = [] if self._numbers is None else [pick(place, self._numbers)]
        if self._missing is not None and isinstance(numbers[0], Term):
            numbers = [Found(numbers[0], pick(place, self._missing))]
        if not self._others:
            return numbers[0]
        kind = pick(place, self._kinds)
        assert isinstance(kind, Term)
        return Either(kind, (*self._others, *numbers))


def _number_within(value: Scalar) -> Number:
    if isinstance(value, Either):
        return _number_within(value.cases[-1])
    if isinstance(value, CellError):
        return math.nan
    return 0.0 if isinstance(value, str | bool) else as_number(value)


def select(place: Number, values: Sequence[Scalar]) -> Scalar:
    """The value at a place that is counted from 0."""
    if isinstance(place, Term):
        return Options(values).at(place)
    return values[int(place)] if 0 <= place < len(values) else CellError.VALUE
