"""Sines, cosines and their inverses, to within a few ulp.

Each reduces its argument to a small range and sums a Taylor series there. Only huge angles need a branch, so
loops over sines vectorise.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from gadesk.core.arrays import Floats
from gadesk.core.jit import helper, kernel, routine
from gadesk.core.maths.lanes import fma
from gadesk.core.maths.pairs import ROUNDER, split, two_product, two_sum
from gadesk.core.memory import bits_of_float, float_from_bits

SINE, COSINE = 0.0, 0.5
"""The half turns by which each is ahead of the sine."""

_ONE = 1 << 1200
"""In the fixed-point numbers from which the constants are made."""


def _arccotangent(whole: int) -> int:
    total = 0
    term = _ONE // whole
    divisor = 1
    while term:
        total += term // divisor if divisor % 4 == 1 else -(term // divisor)
        term //= whole * whole
        divisor += 2
    return total


_FIXED_PI = 16 * _arccotangent(5) - 4 * _arccotangent(239)  # Machin's formula.
_PI = split(_FIXED_PI, _ONE, 3)

_HUGE_BITS = 40
_HUGE = float(2**_HUGE_BITS)
_HALF_TURNS_A_RADIAN = _ONE * _ONE // _FIXED_PI
# For each exponent of a huge angle: the half turns in one unit of its last place, less whole turns.
_HALF_TURNS = np.array(
    [
        split(((_HALF_TURNS_A_RADIAN << exponent >> 52) % (2 * _ONE)) >> 1000, _ONE >> 1000, 3)
        for exponent in range(_HUGE_BITS, 1024)
    ]
)

_SINE_TAIL = tuple((-1) ** term / math.factorial(2 * term + 1) for term in range(10, 0, -1))
_ARCTANGENT_TAIL = tuple((-1) ** term / (2 * term + 1) for term in range(12, 0, -1))
# The angles of the slopes 0, 1/4, ... 1. One of those is within 0.2 of any slope up to 1.
_ANGLES_OF_QUARTERS = (0.0, 0.24497866312686414, 0.4636476090008061, 0.6435011087932844, math.pi / 4)


@helper
def _small_sine(angle: float) -> float:
    """For angles up to a quarter turn."""
    square = angle * angle
    series = _SINE_TAIL[0]
    for coefficient in _SINE_TAIL[1:]:
        series = fma(series, square, coefficient)
    sine: float = fma(angle * square, series, angle)
    sine = 1.0 if sine > 1 else sine
    return -1.0 if sine < -1 else sine


@helper
def _signed_sine(rest: float, rounded: float) -> float:
    """The sine of `rest` plus the whole half turns that ROUNDER left in `rounded`."""
    return float(float_from_bits(bits_of_float(_small_sine(rest)) ^ (bits_of_float(rounded) << 63)))


@helper
def moderate_wave(angle: float, shift: float) -> float:
    """The sine of `angle + shift * pi`, for angles up to 1e12 (Cody and Waite's reduction)."""
    rounded = fma(angle, 1 / math.pi, shift) + ROUNDER
    half_turns = (rounded - ROUNDER) - shift
    rest = fma(half_turns, -_PI[2], fma(half_turns, -_PI[1], fma(half_turns, -_PI[0], angle)))
    return _signed_sine(rest, rounded)


@routine
def _huge_wave(angle: float, shift: float) -> float:
    """The same for larger ones (after Payne and Hanek)."""
    exponent = (bits_of_float(abs(angle)) >> 52) - 1023
    if exponent > 1023:
        return math.nan
    units = angle * float_from_bits((1023 + 52 - exponent) << 52)
    row = exponent - _HUGE_BITS
    first, first_low = two_product(units, _HALF_TURNS[row, 0])
    second, second_low = two_product(units, _HALF_TURNS[row, 1])
    high, first_loss = two_sum(first - 2 * np.rint(first / 2), first_low)
    high, second_loss = two_sum(high, second)
    low = first_loss + second_loss + second_low + units * _HALF_TURNS[row, 2]
    rounded = (high + shift) + ROUNDER
    rest = high - ((rounded - ROUNDER) - shift)
    return _signed_sine(fma(rest, _PI[0], fma(rest, _PI[1], low * _PI[0])), rounded)


@helper
def cos_of_turns(turns: float) -> float:
    """cos(2 pi turns), whose reduction is exact for every double."""
    return _small_sine(math.tau * (0.25 - abs(turns - np.rint(turns))))


@kernel
def fill_waves(angles: Floats, shift: float, waves: Floats) -> None:
    """`shift` is SINE or COSINE. The two arrays must not overlap."""
    any_huge = False
    for index in range(len(waves)):
        waves[index] = moderate_wave(angles[index], shift)
        any_huge |= abs(angles[index]) > _HUGE
    if any_huge:
        for index in range(len(waves)):
            if abs(angles[index]) > _HUGE:
                waves[index] = _huge_wave(angles[index], shift)


@helper
def tan(angle: float) -> float:
    if abs(angle) > _HUGE:
        return _huge_wave(angle, SINE) / _huge_wave(angle, COSINE)
    return moderate_wave(angle, SINE) / moderate_wave(angle, COSINE)


@kernel
def atan2(up: float, across: float) -> float:
    """With the special cases of C's `atan2`."""
    if math.isnan(up) or math.isnan(across):
        return math.nan
    smaller, larger = min(abs(up), abs(across)), max(abs(up), abs(across))
    slope = smaller / larger
    if smaller == larger:  # Two zeros or two infinities have no quotient.
        slope = 0.0 if larger == 0 else 1.0
    quarters = int(4 * slope + 0.25)
    rest = (slope - quarters / 4) / fma(slope, quarters / 4, 1.0)
    square = rest * rest
    series = 0.0
    for coefficient in _ARCTANGENT_TAIL:
        series = fma(series, square, coefficient)
    angle: float = _ANGLES_OF_QUARTERS[quarters] + fma(rest * square, series, rest)
    if abs(up) > abs(across):
        angle = _PI[0] / 2 + (_PI[1] / 2 - math.copysign(angle, across))
    elif bits_of_float(across) < 0:
        angle = _PI[0] + (_PI[1] - angle)
    return math.copysign(angle, up)


@helper
def asin(sine: float) -> float:
    return atan2(sine, math.sqrt(fma(-sine, sine, 1.0)))


@helper
def acos(cosine: float) -> float:
    return atan2(math.sqrt(fma(-cosine, cosine, 1.0)), cosine)


def _waves(angles: ArrayLike, shift: float) -> Floats:
    array = np.asarray(angles, float)
    waves = np.empty(array.shape)
    fill_waves(array.ravel(), shift, waves.ravel())
    return waves


def sin(angles: ArrayLike) -> Floats:
    return _waves(angles, SINE)


def cos(angles: ArrayLike) -> Floats:
    return _waves(angles, COSINE)
