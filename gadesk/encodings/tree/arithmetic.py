"""What each node does to a block of rows.

As in Koza's work, the functions of evolved trees are protected: x / 0 is 1, log 0 is 0, and log and sqrt
ignore the sign. The common ones have loops of their own, which vectorise.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numba import float64, int64

from gadesk.core.apart import apart
from gadesk.core.arrays import Floats
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.exponential import (
    BASE_2,
    BASE_10,
    BASE_E,
    cosh,
    exp,
    expm1,
    log,
    log1p,
    power,
    precise_log,
    sinh,
    tanh,
)
from gadesk.core.maths.special import digamma, erf, erfc, gamma, log_gamma
from gadesk.core.maths.trigonometry import COSINE, SINE, acos, asin, atan2, fill_waves, tan
from gadesk.encodings.tree import nodes

_ROW = float64[::1]
PLAIN, POWERS, ALL_FUNCTIONS = range(3)
"""How much of the arithmetic a formula needs. Each level is slow to compile, so it waits until one does."""
_LEVELS = np.full(nodes.FIRST_VARIABLE, PLAIN, np.int64)
_LEVELS[[nodes.ATAN2, *range(nodes.TAN, nodes.DIGAMMA + 1)]] = ALL_FUNCTIONS
_LEVELS[[nodes.POWER, nodes.TRUE_LOG, nodes.LOG10, nodes.LOG2]] = POWERS


class Routines(NamedTuple):
    """The addresses of the functions that are slow to compile, which all evaluators share."""

    elementary: int
    advanced: int
    """It is 0 at the plain level."""


def level_of_code(code: int) -> int:
    """A node above the plain level needs `apply_advanced`."""
    return int(_LEVELS[code]) if code < nodes.FIRST_VARIABLE else PLAIN


level_of = helper(level_of_code)


@helper
def apply_binary(code: int, left: Floats, right: Floats, result: Floats) -> None:
    if code == nodes.ADD:
        for row in range(len(result)):
            result[row] = left[row] + right[row]
    elif code == nodes.SUBTRACT:
        for row in range(len(result)):
            result[row] = left[row] - right[row]
    elif code == nodes.MULTIPLY:
        for row in range(len(result)):
            result[row] = left[row] * right[row]
    elif code in (nodes.DIVIDE, nodes.TRUE_DIVIDE):
        by_zero = 1.0 if code == nodes.DIVIDE else math.nan
        for row in range(len(result)):
            quotient = left[row] / right[row]
            result[row] = by_zero if right[row] == 0 else quotient
    else:
        for row in range(len(result)):
            result[row] = _rare_binary(code, left[row], right[row])


@helper
def _differ_by_rounding(one: float, other: float) -> bool:
    """As 0.1 + 0.2 and 0.3 do. Two whole numbers never do, however large."""
    return one == other or abs(one - other) <= min(1e-15 * abs(one), 1e-6)


@helper
def _rare_binary(code: int, left: float, right: float) -> float:
    if code == nodes.ONLY_IF and right == 0:  # The branch that is not taken may be undefined.
        return 0.0
    if math.isnan(left) or math.isnan(right):
        return math.nan
    if code == nodes.MINIMUM:
        return min(left, right)
    if code == nodes.MAXIMUM:
        return max(left, right)
    if code == nodes.MODULO:
        whole_times = _differ_by_rounding(left, np.rint(left / right) * right)
        return 0.0 if whole_times and abs(left) < 1e9 else left % right
    if code == nodes.ONLY_IF:
        return left
    if _differ_by_rounding(left, right):
        return 0.0 if code == nodes.LESS else 1.0
    return 1.0 if code != nodes.EQUAL and left < right else 0.0


@helper
def _apply_elementary(code: int, argument: Floats, result: Floats) -> None:
    if code in (nodes.SIN, nodes.COS):
        fill_waves(argument, SINE if code == nodes.SIN else COSINE, result)
    elif code == nodes.EXP:
        for row in range(len(result)):
            result[row] = exp(argument[row])
    else:
        for row in range(len(result)):
            result[row] = log(1.0 if argument[row] == 0 else abs(argument[row]))


_address_of_elementary, apply_elementary = apart(_apply_elementary, int64, _ROW, _ROW)


@helper
def apply_unary(code: int, argument: Floats, result: Floats, routines: Routines) -> None:
    if code in (nodes.SIN, nodes.COS, nodes.EXP, nodes.LOG):
        apply_elementary(routines.elementary, (code, argument, result))
    elif code == nodes.SQRT:
        for row in range(len(result)):
            result[row] = math.sqrt(abs(argument[row]))
    elif code == nodes.SQUARE:
        for row in range(len(result)):
            result[row] = argument[row] * argument[row]
    else:
        for row in range(len(result)):
            result[row] = _rare_unary(code, argument[row])


@helper
def _rare_unary(code: int, value: float) -> float:
    if code == nodes.NEGATE:
        return -value
    if code == nodes.ABSOLUTE:
        return abs(value)
    if code == nodes.TRUE_SQRT:
        return math.sqrt(value)
    if code == nodes.FLOOR:
        nearest = np.rint(value)
        return float(nearest if _differ_by_rounding(value, nearest) else np.floor(value))
    return float(np.sign(value))


@helper
def _apply_powers(code: int, left: Floats, right: Floats, result: Floats) -> None:
    """It stands in for `_apply_advanced` where no other function is used."""
    for row in range(len(result)):
        result[row] = _power_or_log(code, left[row], right[row])


@helper
def _power_or_log(code: int, value: float, second: float) -> float:
    if code == nodes.POWER:  # What is undefined stays so, even to the power of 0.
        return math.nan if math.isnan(value) or math.isnan(second) else power(value, second)
    if not value > 0:
        return math.nan
    if code == nodes.LOG10:
        return precise_log(value, BASE_10)
    return precise_log(value, BASE_2 if code == nodes.LOG2 else BASE_E)


@helper
def _apply_advanced(code: int, left: Floats, right: Floats, result: Floats) -> None:
    """A function of one argument ignores `right`."""
    for row in range(len(result)):
        result[row] = _advanced(code, left[row], right[row])


@helper
def _advanced(code: int, value: float, second: float) -> float:
    if level_of(code) == POWERS:
        return _power_or_log(code, value, second)
    if code == nodes.ATAN2:
        return atan2(value, second)
    if code == nodes.TAN:
        return tan(value)
    if code == nodes.ASIN:
        return asin(value)
    if code == nodes.ACOS:
        return acos(value)
    if code == nodes.ATAN:
        return atan2(value, 1.0)
    if code == nodes.SINH:
        return sinh(value)
    if code == nodes.COSH:
        return cosh(value)
    if code == nodes.TANH:
        return tanh(value)
    return _special(code, value)


@helper
def _special(code: int, value: float) -> float:
    if code == nodes.LOG1P:
        return log1p(value) if value > -1 else math.nan
    if code == nodes.EXPM1:
        return expm1(value)
    if code == nodes.ERF:
        return erf(value)
    if code == nodes.ERFC:
        return erfc(value)
    if code == nodes.GAMMA:
        return gamma(value)
    return log_gamma(value) if code == nodes.LOG_GAMMA else digamma(value)


_address_of_advanced, apply_advanced = apart(_apply_advanced, int64, _ROW, _ROW, _ROW)
_address_of_powers, _ = apart(_apply_powers, int64, _ROW, _ROW, _ROW)


@kernel
def _find_powers() -> int:
    return int(_address_of_powers())


@kernel
def _find_advanced() -> int:
    return int(_address_of_advanced())


@kernel
def _find_elementary() -> int:
    return int(_address_of_elementary())


@cache
def find_routines(level: int = PLAIN) -> Routines:
    if level == PLAIN:
        return Routines(_find_elementary(), 0)
    return Routines(_find_elementary(), _find_powers() if level == POWERS else _find_advanced())
