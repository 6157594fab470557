"""Arithmetic, rounding and trigonometry."""

import math
import operator
from collections.abc import Callable

from gadesk.encodings.tree import nodes
from gadesk.formulas import terms
from gadesk.formulas.excel.calling import function, truncated
from gadesk.formulas.excel.parser import NEGATION, PERCENT
from gadesk.formulas.excel.values import Failure
from gadesk.formulas.machine import FINITE
from gadesk.formulas.terms import Number, Term, apply, listed, pick, where
from gadesk.readers.workbooks.values import CellError

PLAIN_SIGNS: dict[str, Callable[[Number, Number], Number]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
}
_FACTORIALS = [float(math.factorial(whole)) for whole in range(171)]


def less(one: Number, other: Number) -> Number:
    return apply(nodes.LESS, one, other)


def at_most(one: Number, other: Number) -> Number:
    return apply(nodes.AT_MOST, one, other)


def equal(one: Number, other: Number) -> Number:
    return apply(nodes.EQUAL, one, other)


def provided(condition: Number, value: Number) -> Number:
    """An error where the condition is 0."""
    return where(condition, value, math.nan)


def _register_sign(sign: str) -> None:
    @function(sign)
    def operate(left: Number, right: Number) -> Number:
        return PLAIN_SIGNS[sign](left, right)


def _register_unary(name: str, code: int, *, may_overflow: bool = False) -> Callable[[Number], Number]:
    @function(name)
    def operate(value: Number) -> Number:
        return apply(FINITE, apply(code, value)) if may_overflow else apply(code, value)

    return operate


for _sign in PLAIN_SIGNS:
    _register_sign(_sign)
absolute = _register_unary("ABS", nodes.ABSOLUTE)
sign_of = _register_unary("SIGN", nodes.SIGN)
floor = _register_unary("INT", nodes.FLOOR)
sqrt = _register_unary("SQRT", nodes.TRUE_SQRT)
ln = _register_unary("LN", nodes.TRUE_LOG)
exp = _register_unary("EXP", nodes.EXP, may_overflow=True)
for _name in ("SIN", "COS", "TAN", "ASIN", "ACOS", "ATAN", "TANH", "LOG10"):
    _register_unary(_name, getattr(nodes, _name))
for _name in ("SINH", "COSH"):
    _register_unary(_name, getattr(nodes, _name), may_overflow=True)


def square(value: Number) -> Number:
    return apply(nodes.SQUARE, value) if isinstance(value, Term) else value * value


def ceiling(value: Number) -> Number:
    return -floor(-value)


@function(NEGATION)
def negated(value: Number) -> Number:
    if isinstance(value, Term) and value.code == nodes.NEGATE:
        return value.parts[0]
    return -value


@function(PERCENT)
def percent(value: Number) -> Number:
    return divide(value, 100.0)


@function("/")
def divide(top: Number, bottom: Number) -> Number:
    if bottom == 0:
        raise Failure(CellError.DIVISION)
    return terms.divide(top, bottom)


@function("^ POWER")
def power(base: Number, exponent: Number) -> Number:
    if exponent == 1:
        return base
    if exponent == 2:
        return square(base)
    if exponent == 0.5:
        return sqrt(base)
    if isinstance(base, Term) and exponent in (3, 4):
        return square(base) * (base if exponent == 3 else square(base))
    if base == 0 and isinstance(exponent, float) and exponent < 0:
        raise Failure(CellError.DIVISION)
    result = apply(FINITE, apply(nodes.POWER, base, exponent))
    if all(isinstance(each, Term) or each == 0 for each in (base, exponent)):  # Excel has no 0^0.
        return provided(less(0.0, absolute(base) + absolute(exponent)), result)
    return result


@function("MOD")
def modulo(value: Number, divisor: Number) -> Number:
    if divisor == 0:
        raise Failure(CellError.DIVISION)
    return apply(nodes.MODULO, value, divisor)


@function("QUOTIENT")
def quotient(top: Number, bottom: Number) -> Number:
    return truncated(divide(top, bottom))


@function("LOG")
def logarithm(value: Number, base: Number = 10.0) -> Number:
    return apply(nodes.LOG10, value) if base == 10 else divide(ln(value), ln(base))


@function("PI")
def pi() -> Number:
    return math.pi


@function("RADIANS")
def radians(angle: Number) -> Number:
    return angle * (math.pi / 180)


@function("DEGREES")
def degrees(angle: Number) -> Number:
    return angle * (180 / math.pi)


@function("ATAN2")
def angle_of(across: Number, up: Number) -> Number:
    return provided(less(0.0, absolute(across) + absolute(up)), apply(nodes.ATAN2, up, across))


@function("ASINH")
def inverse_sinh(value: Number) -> Number:
    return sign_of(value) * ln(absolute(value) + sqrt(square(value) + 1.0))


@function("ACOSH")
def inverse_cosh(value: Number) -> Number:
    return ln(value + sqrt(square(value) - 1.0))


@function("ATANH")
def inverse_tanh(value: Number) -> Number:
    return ln(terms.divide(1.0 + value, 1.0 - value)) * 0.5


def _to_digits(value: Number, digits: Number, whole: Callable[[Number], Number]) -> Number:
    """`whole` rounds the size. Powers of ten below 1 are not exact, so only those above it are used."""
    digits = truncated(digits)
    up, down = (power(10.0, apply(nodes.MAXIMUM, each, 0.0)) for each in (digits, -digits))
    if not isinstance(up, Term) and not isinstance(down, Term):
        up, down = min(up, 1e100), min(down, 1e100)
    return sign_of(value) * divide(whole(divide(absolute(value) * up, down)) * down, up)


@function("ROUND")
def rounded(value: Number, digits: Number = 0.0) -> Number:
    return _to_digits(value, digits, lambda size: floor(size + 0.5))


@function("ROUNDUP")
def rounded_up(value: Number, digits: Number = 0.0) -> Number:
    return _to_digits(value, digits, ceiling)


@function("ROUNDDOWN TRUNC")
def rounded_down(value: Number, digits: Number = 0.0) -> Number:
    return _to_digits(value, digits, floor)


def _to_multiple(value: Number, step: Number, whole: Callable[[Number], Number]) -> Number:
    return where(equal(step, 0.0), 0.0, whole(terms.divide(value, step)) * step)


@function("MROUND")
def nearest_multiple(value: Number, step: Number) -> Number:
    return provided(at_most(0.0, value * step), _to_multiple(value, step, rounded))


@function("CEILING")
def multiple_above(value: Number, step: Number) -> Number:
    return provided(1.0 - less(0.0, value) * less(step, 0.0), _to_multiple(value, step, ceiling))


@function("FLOOR")
def multiple_below(value: Number, step: Number) -> Number:
    result = where(equal(value, 0.0), 0.0, floor(terms.divide(value, step)) * step)
    return provided(1.0 - less(0.0, value) * less(step, 0.0), result)


@function("CEILING.MATH CEILING.PRECISE ISO.CEILING")
def multiple_upwards(value: Number, step: Number | None = None, from_zero: bool = False) -> Number:
    step = 1.0 if step is None else absolute(step)
    if from_zero:
        return sign_of(value) * _to_multiple(absolute(value), step, ceiling)
    return _to_multiple(value, step, ceiling)


@function("FLOOR.MATH FLOOR.PRECISE")
def multiple_downwards(value: Number, step: Number | None = None, to_zero: bool = False) -> Number:
    return _to_multiple(value, 1.0 if step is None else absolute(step), truncated if to_zero else floor)


@function("EVEN")
def even(value: Number) -> Number:
    return sign_of(value) * ceiling(absolute(value) * 0.5) * 2.0


@function("ODD")
def odd(value: Number) -> Number:
    return (1.0 - less(value, 0.0) * 2.0) * (ceiling((absolute(value) + 1.0) * 0.5) * 2.0 - 1.0)


@function("FACT")
def factorial(value: Number) -> Number:
    return pick(value, listed(_FACTORIALS))


@function("COMBIN")
def combinations(count: int, chosen: int) -> Number:
    return float(math.comb(count, chosen)) if 0 <= chosen <= count <= 10**5 else math.nan


@function("PERMUT")
def permutations(count: int, chosen: int) -> Number:
    return float(math.perm(count, chosen)) if 0 <= chosen <= count <= 10**5 else math.nan
