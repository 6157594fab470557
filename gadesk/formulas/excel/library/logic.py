"""Comparisons, logic, and the tests of what a value is."""

import math
from collections.abc import Callable

from gadesk.encodings.tree import nodes
from gadesk.formulas.excel.calling import Context, function, merged, truncated
from gadesk.formulas.excel.library.arithmetic import at_most, equal, less, modulo, provided
from gadesk.formulas.excel.values import (
    Areas,
    Comparing,
    Either,
    Failure,
    Found,
    Grid,
    Scalar,
    Value,
    as_number,
    as_text,
    as_truth,
    is_error,
    logical,
    number_by_cases,
    select,
)
from gadesk.formulas.terms import Number, Term, apply, in_order, total, unless_undefined
from gadesk.readers.workbooks.addresses import Area
from gadesk.readers.workbooks.values import CellError

SIGNS: dict[str, Callable[[Number, Number], Number]] = {
    "<=": at_most,
    ">=": lambda one, other: at_most(other, one),
    "<>": lambda one, other: 1.0 - equal(one, other),
    "<": less,
    ">": lambda one, other: less(other, one),
    "=": equal,
}
NUMBER, TEXT, LOGICAL = range(3)


def kind_of(value: Scalar) -> int:
    """In the order in which Excel sorts them."""
    return TEXT if isinstance(value, str | Comparing) else LOGICAL if isinstance(value, bool) else NUMBER


def compared(sign: str, one: Scalar, other: Scalar) -> Number:
    """1 or 0."""
    if isinstance(one, Either):
        return number_by_cases(one, lambda case: compared(sign, case, other))
    if isinstance(other, Either):
        return number_by_cases(other, lambda case: compared(sign, one, case))
    for value in (one, other):
        if isinstance(value, CellError):
            raise Failure(value)
    kinds = {kind_of(value) for value in (one, other) if value is not None}
    if len(kinds) > 1:
        errors = total(value * 0.0 for value in (one, other) if isinstance(value, Term))
        return SIGNS[sign](float(kind_of(one)), float(kind_of(other))) + errors
    if kinds == {TEXT}:
        first, second = as_text(one).lower(), as_text(other).lower()
        return SIGNS[sign](float(first > second), float(first < second))
    return SIGNS[sign](as_number(one), as_number(other))


def _register_comparison(sign: str) -> None:
    @function(sign)
    def compare(one: Scalar, other: Scalar) -> Scalar:
        return logical(compared(sign, one, other))


for _sign in SIGNS:
    _register_comparison(_sign)


@function("IF")
def if_(test: Scalar, then: Scalar, otherwise: Scalar = False) -> Scalar:
    return select(as_truth(test), [otherwise, then])


@function("IFS")
def ifs(*pairs: Scalar) -> Scalar:
    result: Scalar = CellError.MISSING
    for test, value in reversed(list(zip(pairs[::2], pairs[1::2], strict=False))):
        try:
            result = if_(test, value, result)
        except Failure as failure:  # It counts only if no earlier test holds.
            result = failure.error
    return result


@function("SWITCH")
def switch(value: Scalar, *pairs: Scalar) -> Scalar:
    result = pairs[-1] if len(pairs) % 2 else CellError.MISSING
    for case, outcome in reversed(list(zip(pairs[::2], pairs[1::2], strict=False))):
        result = select(compared("=", value, case), [result, outcome])
    return result


@function("CHOOSE", makes_arrays=False)
def choose(context: Context, number: Number, *values: Value) -> Value:
    place = truncated(number) - 1.0
    if isinstance(place, Term):
        single = [
            context.plain(each) if isinstance(each, Area) and each.size == 1 else each for each in values
        ]
        return merged(place, single)
    return values[int(place)] if 0 <= place < len(values) else CellError.VALUE


def is_missing(value: Scalar) -> Number:
    """Whether it is #N/A: an error, where a lookup that leads to it has found nothing."""
    if not isinstance(value, Term | Either):
        return float(value is CellError.MISSING)
    roots = [value] if isinstance(value, Term) else [value.place, value.cases[-1]]
    lookups = in_order([root for root in roots if isinstance(root, Term)])
    misses = total(unless_undefined(each.missed, 0.0) for each in lookups if isinstance(each, Found))
    return is_error(value) * less(0.0, misses)


@function("IFERROR")
def if_error(value: Scalar, substitute: Scalar) -> Scalar:
    if isinstance(value, Term) and isinstance(substitute, Term | float):
        return unless_undefined(value, substitute)
    return select(is_error(value), [value, substitute])


@function("IFNA")
def if_missing(value: Scalar, substitute: Scalar) -> Scalar:
    return select(is_missing(value), [value, substitute])


def _truths(context: Context, values: tuple[Value, ...]) -> tuple[Number, Number]:
    """How many are true, and how many count. Text and blanks in a range do not."""
    true: Number = 0.0
    counted: Number = 0.0
    for value in values:
        is_list = isinstance(value, Area | Areas | Grid)
        for cell in cells_in(context, value):
            if is_list and (cell is None or isinstance(cell, str)):
                continue
            true += number_by_cases(cell, lambda case: 0.0 if isinstance(case, str) else as_truth(case))
            has_text = isinstance(cell, Either) and any(isinstance(case, str) for case in cell.cases)
            counted += (
                number_by_cases(cell, lambda case: float(not isinstance(case, str))) if has_text else 1.0
            )
    if counted == 0:
        raise Failure
    return provided(less(0.0, counted), true), counted


def cells_in(context: Context, value: Value) -> list[Scalar]:
    parts = value.areas if isinstance(value, Areas) else (value,)
    return [cell for part in parts for cell in context.grid(part).cells]


@function("AND", makes_arrays=False)
def and_(context: Context, *values: Value) -> Scalar:
    return logical(equal(*_truths(context, values)))


@function("OR", makes_arrays=False)
def or_(context: Context, *values: Value) -> Scalar:
    return logical(less(0.0, _truths(context, values)[0]))


@function("XOR", makes_arrays=False)
def xor(context: Context, *values: Value) -> Scalar:
    return logical(modulo(_truths(context, values)[0], 2.0))


@function("NOT")
def not_(value: Scalar) -> Scalar:
    return logical(1.0 - as_truth(value))


@function("TRUE")
def true() -> Scalar:
    return True


@function("FALSE")
def false() -> Scalar:
    return False


@function("NA")
def missing() -> Scalar:
    return CellError.MISSING


def is_number(value: Scalar) -> Number:
    def of_case(case: Scalar) -> Number:
        return 1.0 - is_error(case) if isinstance(case, float | Term) else 0.0

    return unless_undefined(number_by_cases(value, of_case), 0.0)


def _is_of_type(kinds: type | tuple[type, ...]) -> Callable[[Scalar], Number]:
    return lambda value: unless_undefined(
        number_by_cases(value, lambda case: float(isinstance(case, kinds))), 0.0
    )


is_text = _is_of_type((str, Comparing))


def _register_test(name: str, test: Callable[[Scalar], Number]) -> None:
    @function(name)
    def is_so(value: Scalar) -> Scalar:
        return logical(test(value))


_register_test("ISERROR", is_error)
_register_test("ISNA", is_missing)
_register_test("ISERR", lambda value: is_error(value) - is_missing(value))
_register_test("ISNUMBER", is_number)
_register_test("ISTEXT", is_text)
_register_test("ISNONTEXT", lambda value: 1.0 - is_text(value))
_register_test("ISLOGICAL", _is_of_type(bool))
_register_test("ISBLANK", lambda value: float(value is None))
_register_test("ISODD", lambda value: modulo(truncated(as_number(value)), 2.0))
_register_test("ISEVEN", lambda value: 1.0 - modulo(truncated(as_number(value)), 2.0))


@function("N")
def number_or_zero(value: Scalar) -> Number:
    return number_by_cases(value, lambda case: 0.0 if isinstance(case, str) else as_number(case))


@function("DELTA")
def delta(one: Number, other: Number = 0.0) -> Number:
    return equal(one, other)


@function("GESTEP")
def reaches(value: Number, step: Number = 0.0) -> Number:
    return at_most(step, value)


def only_if(condition: Number, value: Number) -> Number:
    """0 where the condition is, even if the value is an error there."""
    if not isinstance(condition, Term):
        return value if condition == 1 else 0.0 if condition == 0 else math.nan
    return (
        condition * value
        if is_error(value) == 0 and value == value
        else apply(nodes.ONLY_IF, value, condition)
    )
