"""How a function gets its arguments. The annotation of each parameter says what is made of its argument.

`Number`, `Scalar`, `float`, `int`, `bool` and `str` take one value, and an array gives an array of results.
The last four take no live value, so each value that it can have is tried. `Grid` takes an array or range,
and `Value` whatever was written. A first parameter of the type `Context` is not an argument.
"""

import inspect
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

from gadesk.encodings.tree import nodes
from gadesk.formulas.excel.references import Site
from gadesk.formulas.excel.spans import Span
from gadesk.formulas.excel.values import (
    Areas,
    Choice,
    Either,
    Failure,
    Grid,
    Scalar,
    Unsupported,
    Value,
    as_number,
    as_text,
    as_truth,
    finished,
    select,
)
from gadesk.formulas.terms import FRACTIONAL, Number, Term, apply
from gadesk.readers.workbooks.addresses import Area
from gadesk.readers.workbooks.book import MOST_CELLS, Book
from gadesk.readers.workbooks.values import CellError

MOST_CASES = 2000
_Work = TypeVar("_Work", bound=Callable[..., Any])
_FIXED = (float, int, bool, str)


class Context(ABC):
    """The formula that is being worked out."""

    book: Book
    site: Site
    in_array: bool
    """Whether a range gives an array where one value is wanted, and not the cell in line with the formula."""
    memory: dict[object, Any]
    """What functions have worked out for other formulas."""

    @abstractmethod
    def grid(self, value: Value) -> Grid: ...

    @abstractmethod
    def plain(self, value: Value) -> Scalar | Grid:
        """What a value is where no reference is wanted."""

    @abstractmethod
    def span(self, number: Number) -> Span: ...

    @abstractmethod
    def extent(self, sheet: str) -> tuple[int, int]:
        """Its last row and column that hold anything."""

    @abstractmethod
    def reference(self, text: str) -> Value: ...


def check_size(cells: int) -> None:
    if cells > MOST_CELLS:
        raise Unsupported(f"it works on more than the limit of {MOST_CELLS:,} cells at once")


def truncated(number: Number) -> Number:
    if isinstance(number, Term) and not number.traits & FRACTIONAL:
        return number
    return apply(nodes.SIGN, number) * apply(nodes.FLOOR, apply(nodes.ABSOLUTE, number))


def whole_cases(number: Term, span: Span) -> Choice:
    """Each whole number within the span, and the place of the one that this number is."""
    low, high = span
    if not high - low < MOST_CASES:
        raise Unsupported(
            "it needs a number that is fixed, or that is bounded and has at most "
            f"{MOST_CASES:,} whole values, where it has one that depends on the cells to change"
        )
    wholes = range(int(low), int(high) + 1) if low <= high else range(1)
    place = truncated(number) - float(wholes[0])
    assert isinstance(place, Term)
    return Choice(place, tuple(map(float, wholes)))


def merged(place: Term, results: Sequence[Value]) -> Value:
    """One value for the results of all cases."""
    scalars = [each for each in results if not isinstance(each, Grid | Area | Areas | Choice)]
    return select(place, scalars) if len(scalars) == len(results) else Choice(place, tuple(results))


def each_of(arguments: Sequence[Any], spread: Sequence[int], work: Callable[[list[Any]], Scalar]) -> Grid:
    """Does the work cell by cell for the arrays at the places in `spread`."""
    height = max(arguments[place].height for place in spread)
    width = max(arguments[place].width for place in spread)
    check_size(height * width)
    columns = [
        each.spread(height, width) if place in spread else [each] * (height * width)
        for place, each in enumerate(arguments)
    ]
    return Grid(height, width, [work(list(row)) for row in zip(*columns, strict=True)])


_LEFT_OUT = object()


class Function:
    def __init__(self, work: Callable[..., Any], makes_arrays: bool) -> None:
        self._work = work
        self._makes_arrays = makes_arrays

    @cached_property
    def _all_parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self._work).parameters.values())

    @cached_property
    def _takes_context(self) -> bool:
        return any(each.annotation is Context for each in self._all_parameters)

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        return self._all_parameters[self._takes_context :]

    @cached_property
    def _kinds(self) -> list[str | type]:
        names = {Number: "number", Scalar: "scalar", Value: "value", Number | None: "number"}
        kinds = names | {kind | None: kind for kind in (*_FIXED, Grid)}
        return [kinds.get(each.annotation, each.annotation) for each in self._parameters]

    @cached_property
    def counts(self) -> range:
        """How many arguments it takes."""
        is_open = any(each.kind is each.VAR_POSITIONAL for each in self._parameters)
        least = sum(each.default is each.empty for each in self._parameters) - is_open
        return range(least, 256 if is_open else len(self._parameters) + 1)

    def _kind(self, place: int) -> str | type:
        return self._kinds[min(place, len(self._kinds) - 1)]

    def wants_array(self, place: int) -> bool:
        return self._makes_arrays and self._kind(place) in (Grid, "value")

    def __call__(self, context: Context, given: Sequence[Value]) -> Value:
        arguments: list[Any] = []
        spread = []
        for place, value in enumerate(given):
            kind = self._kind(place)
            if value is None and place < len(self._parameters) and self._parameters[place].default is None:
                arguments.append(_LEFT_OUT)
            elif kind == "value" or (kind is Grid and isinstance(value, Choice)):
                arguments.append(value)
            elif kind is Grid:
                arguments.append(context.grid(value))
            else:
                arguments.append(context.plain(value))
                if isinstance(arguments[-1], Grid):
                    spread.append(place)
        if not spread:
            return self._once(context, arguments)
        return each_of(arguments, spread, lambda row: context.grid(self._once(context, row)).cells[0])

    def _once(self, context: Context, arguments: list[Any]) -> Value:
        try:
            converted = []
            for place, value in enumerate(arguments):
                kind = self._kind(place)
                if isinstance(value, Term) and kind in _FIXED:
                    value = _cases_of(value, kind, context)
                if isinstance(value, Choice) or (isinstance(value, Either) and kind in _FIXED):
                    cases = [context.grid(case) if kind is Grid else case for case in value.cases]
                    before, after = arguments[:place], arguments[place + 1 :]
                    return merged(
                        value.place, [self._once(context, [*before, each, *after]) for each in cases]
                    )
                converted.append(None if value is _LEFT_OUT else _converted(value, kind))
            result = self._work(context, *converted) if self._takes_context else self._work(*converted)
        except Failure as failure:
            return failure.error
        except OverflowError:
            return CellError.NUMBER
        is_number = isinstance(result, int | float) and not isinstance(result, bool)
        return finished(result) if is_number else result


def _cases_of(number: Term, kind: str | type, context: Context) -> Choice:
    if kind is bool and isinstance(truth := as_truth(number), Term):
        return Choice(truth, (False, True))
    is_whole = kind is int or not number.traits & FRACTIONAL
    return whole_cases(number, context.span(number) if is_whole else (-math.inf, math.inf))


def _converted(value: Any, kind: str | type) -> Any:
    if kind == "number" or kind is float:
        return as_number(value)
    if kind is int:
        number = as_number(value)
        assert isinstance(number, float)
        return int(number + math.copysign(min(1e-15 * abs(number), 1e-6), number))
    if kind is bool:
        return bool(as_truth(value))
    return as_text(value) if kind is str else value


FUNCTIONS: dict[str, Function] = {}


def function(names: str, *, makes_arrays: bool = True) -> Callable[[_Work], _Work]:
    """Outside an array formula, SUM and its like do not `make arrays` of the arithmetic in their brackets."""

    def register(work: _Work) -> _Work:
        FUNCTIONS.update(dict.fromkeys(names.split(), Function(work, makes_arrays)))
        return work

    return register
