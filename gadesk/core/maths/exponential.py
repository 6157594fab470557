"""Exponentials, logarithms, powers and hyperbolic functions, to within a few ulp.

Each reduces its argument to a small range and sums a Taylor series there. `exp`, `expm1`, `log` and `tanh`
have no branches, so that loops over them vectorise. `power` and `precise_log` carry extra digits, so that a
result which a float can hold, such as 10^3, is exact.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from gadesk.core.arrays import Floats
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.lanes import fma
from gadesk.core.maths.pairs import ROUNDER, Pair, split, split_decimal, two_product, two_sum
from gadesk.core.memory import bits_of_float, float_from_bits

# For each base, one over its natural logarithm.
BASE_E = (1.0, 0.0)
BASE_2 = split_decimal("1.4426950408889634073599246810018921374266")
BASE_10 = split_decimal("0.4342944819032518276511289189166050822944")

_LN_2 = 0.6931471805599453
# Split so that a whole multiple of the leading part is exact.
_LN_2_HIGH, _LN_2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_TWO_THIRDS = split(2, 3)
_SQRT_HALF = math.sqrt(0.5)
_TINY = 1e-300
_MAGNIFIER_BITS = 100
_MAGNIFIER = float(2**_MAGNIFIER_BITS)

# From the highest power down to x^3 of exp x, and down to x^5 of log((1 + x) / (1 - x)).
_EXP_TAIL = tuple(1 / math.factorial(term) for term in range(13, 2, -1))
_LOG_TAIL = tuple(2 / term for term in range(21, 3, -2))
_PRECISE_EXP_TAIL = (1 / math.factorial(14), *_EXP_TAIL)
_PRECISE_LOG_TAIL = (2 / 25, 2 / 23, *_LOG_TAIL)


@helper
def _reduce_exp(value: float) -> tuple[int, float, float]:
    """How often log 2 goes into a value, and what is left, in two parts."""
    held = -750.0 if value < -750 else value
    held = 710.0 if held > 710 else held
    rounded = fma(held, BASE_2[0], ROUNDER)
    doublings = rounded - ROUNDER
    exponent = bits_of_float(rounded) - bits_of_float(ROUNDER)
    return exponent, fma(doublings, -_LN_2_HIGH, held), doublings * -_LN_2_LOW


@helper
def _doubled(value: float, times: int) -> float:
    # In two factors, since one power of two could not reach the very largest and smallest results.
    half = times >> 1
    return float(value * float_from_bits((half + 1023) << 52) * float_from_bits((times - half + 1023) << 52))


@helper
def _exp_slope(rest: float) -> float:
    """(exp x - 1) / x, for a reduced x."""
    series = _EXP_TAIL[0]
    for coefficient in _EXP_TAIL[1:]:
        series = fma(series, rest, coefficient)
    return float(fma(fma(series, rest, 0.5), rest, 1.0))


@helper
def exp(value: float) -> float:
    doublings, high, low = _reduce_exp(value)
    rest = high + low
    return _doubled(fma(_exp_slope(rest), rest, 1.0), doublings)


@helper
def expm1(value: float) -> float:
    """exp(value) - 1, without the loss of digits near 0."""
    doublings, high, low = _reduce_exp(-40.0 if value < -40 else value)
    rest = high + low
    near_zero = _exp_slope(rest) * rest
    half_scale = float_from_bits((doublings + 1022) << 52)  # The whole might overflow.
    return near_zero if doublings == 0 else float(2 * fma(half_scale, near_zero, half_scale - 0.5))


@helper
def _reduce_log(value: float) -> tuple[int, float]:
    """A positive value as a power of two times a number between the roots of a half and of two."""
    tiny = value < _TINY
    bits = bits_of_float(value * _MAGNIFIER if tiny else value)
    exponent = (bits - bits_of_float(_SQRT_HALF)) >> 52
    return exponent - (_MAGNIFIER_BITS if tiny else 0), float_from_bits(bits - (exponent << 52))


@helper
def _log_or_limit(value: float, logarithm: float) -> float:
    limit = -math.inf if value == 0 else value
    limit = math.nan if value < 0 else limit
    return logarithm if (value > 0) & (value < math.inf) else limit


@helper
def log(value: float) -> float:
    exponent, near_one = _reduce_log(value)
    ratio = (near_one - 1) / (near_one + 1)
    square = ratio * ratio
    series = _LOG_TAIL[0]
    for coefficient in _LOG_TAIL[1:]:
        series = fma(series, square, coefficient)
    series = fma(fma(series, square, _TWO_THIRDS[0]), square, 2.0)
    return _log_or_limit(value, fma(ratio, series, exponent * _LN_2))


@helper
def log1p(value: float) -> float:
    """log(1 + value), without the loss of digits near 0."""
    rounded = 1 + value
    if rounded == 1 or rounded == math.inf:
        return value
    return log(rounded) * (value / (rounded - 1))


@kernel
def _log_times(value: float, factor: float, factor_low: float) -> Pair:
    """The logarithm of a positive, finite value to about 64 bits, times a pair."""
    exponent, near_one = _reduce_log(value)
    divisor, divisor_low = two_sum(near_one, 1.0)
    ratio = (near_one - 1) / divisor
    ratio_low = (fma(-ratio, divisor, near_one - 1) - ratio * divisor_low) / divisor
    square, square_low = two_product(ratio, ratio)
    cube, cube_low = two_product(square, ratio)
    cubic, cubic_low = two_product(cube, _TWO_THIRDS[0])
    cubic_low += (cube_low + square_low * ratio) * _TWO_THIRDS[0] + cube * _TWO_THIRDS[1]
    series = 0.0
    for coefficient in _PRECISE_LOG_TAIL:
        series = fma(series, square, coefficient)
    high, first_loss = two_sum(2 * ratio, cubic)
    high, second_loss = two_sum(exponent * _LN_2_HIGH, high)
    low = first_loss + second_loss + cubic_low + 2 * ratio_low / (1 - square) + exponent * _LN_2_LOW
    high, low = two_sum(high, fma(cube * square, series, low))
    product, product_low = two_product(high, factor)
    return product, product_low + (low * factor + high * factor_low)


@helper
def precise_log(value: float, base: tuple[float, ...]) -> float:
    """`base` is BASE_E, BASE_2 or BASE_10."""
    high, low = _log_times(value, base[0], base[1])
    return _log_or_limit(value, high + low)


@helper
def _exp_of_pair(high: float, low: float) -> float:
    doublings, rest, rest_low = _reduce_exp(high)
    rest, rest_low = two_sum(rest, rest_low + (low if abs(high) < 750 else 0.0))
    square, square_low = two_product(rest, rest)
    series = 0.0
    for coefficient in _PRECISE_EXP_TAIL:
        series = fma(series, rest, coefficient)
    total, first_loss = two_sum(1.0, rest)
    total, second_loss = two_sum(total, square / 2)
    losses = first_loss + second_loss + square_low / 2 + rest_low * total
    return _doubled(total + fma(square * rest, series, losses), doublings)


@kernel
def power(base: float, exponent: float) -> float:
    """With the special cases of C's `pow`."""
    size = abs(base)
    is_whole = np.floor(exponent) == exponent
    if exponent == 0 or base == 1 or (size == 1 and abs(exponent) == math.inf):
        return 1.0
    if math.isnan(base) or math.isnan(exponent) or (-math.inf < base < 0 and not is_whole):
        return math.nan
    if size == 0 or size == math.inf:
        result = math.inf if (size > 1) == (exponent > 0) else 0.0
    elif exponent == 0.5:
        result = math.sqrt(size)
    elif exponent == 2:
        result = size * size
    elif exponent == -1:
        result = 1 / size
    else:
        high, low = _log_times(size, exponent, 0.0)
        result = _exp_of_pair(high, low)
    is_odd = is_whole and np.floor(exponent / 2) != exponent / 2
    return math.copysign(result, base) if is_odd else result


@helper
def sinh(value: float) -> float:
    if abs(value) > 700:  # The exponential overflows a little before the result does.
        return math.copysign(cosh(value), value)
    grown = expm1(abs(value))
    return math.copysign((grown + grown / (grown + 1)) / 2, value)


@helper
def cosh(value: float) -> float:
    huge = abs(value) > 700
    grown = exp(abs(value) / 2 if huge else abs(value))
    return grown / 2 * grown if huge else (grown + 1 / grown) / 2


@helper
def tanh(value: float) -> float:
    grown = expm1(40.0 if abs(value) > 20 else 2 * abs(value))
    return math.copysign(grown / (grown + 2), value)


@kernel
def _fill_exps(values: Floats, results: Floats) -> None:
    for index in range(len(results)):
        results[index] = exp(values[index])


@kernel
def _fill_expm1s(values: Floats, results: Floats) -> None:
    for index in range(len(results)):
        results[index] = expm1(values[index])


@kernel
def _fill_logs(values: Floats, results: Floats) -> None:
    for index in range(len(results)):
        results[index] = log(values[index])


@kernel
def _fill_tanhs(values: Floats, results: Floats) -> None:
    for index in range(len(results)):
        results[index] = tanh(values[index])


@kernel
def _raise_all(bases: Floats, exponents: Floats) -> None:
    for index in range(len(bases)):
        bases[index] = power(bases[index], exponents[index])


def _mapped(fill: Callable[[Floats, Floats], None], values: ArrayLike) -> Floats:
    array = np.asarray(values, float)
    results = np.empty(array.shape)
    fill(array.ravel(), results.ravel())
    return results


def exps(values: ArrayLike) -> Floats:
    return _mapped(_fill_exps, values)


def expm1s(values: ArrayLike) -> Floats:
    return _mapped(_fill_expm1s, values)


def logs(values: ArrayLike) -> Floats:
    return _mapped(_fill_logs, values)


def tanhs(values: ArrayLike) -> Floats:
    return _mapped(_fill_tanhs, values)


def powers(base: ArrayLike, exponent: ArrayLike) -> Floats:
    """`base ** exponent`, for numbers or arrays that broadcast together."""
    shape = np.broadcast(base, exponent).shape
    results = np.empty(shape)
    exponents = np.empty(shape)
    results[...] = base
    exponents[...] = exponent
    _raise_all(results.ravel(), exponents.ravel())
    return results
