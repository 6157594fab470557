"""Sine, cosine, exponential and logarithm without branches or calls, so that loops over them vectorise.

Each reduces its argument to a small range and sums a Taylor series there, to within about an ulp.
"""

import math

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.jit import helper, kernel, polynomial_helper
from gadesk.core.memory import bits_of_float, float_from_bits

# Adding this rounds a number to a whole one, and leaves that in the low bits of the sum.
_ROUNDER = 1.5 * 2.0**52
# Split so that a whole multiple of each leading part is exact.
_PI = (3.1415926534682512, 1.2154201012607932e-10, 4.044532497591901e-21)
_LN_2 = (0.6931471803691238, 1.9082149292705877e-10)
_LARGEST_REDUCED = 1e6

_SINE = tuple((-1) ** term / math.factorial(2 * term + 1) for term in range(10, 0, -1))
_EXPONENTIAL = tuple(1 / math.factorial(term) for term in range(13, -1, -1))
_LOGARITHM = tuple(2 / (2 * term + 1) for term in range(10, -1, -1))


@polynomial_helper
def _small_sine(angle: float) -> float:
    """For angles up to a quarter turn."""
    square, series = angle * angle, 0.0
    for coefficient in _SINE:
        series = series * square + coefficient
    sine = angle + angle * square * series
    return 1.0 if sine > 1 else -1.0 if sine < -1 else sine


@polynomial_helper
def _sine(angle: float, shift: float) -> float:
    """The sine of `angle + shift * pi`."""
    rounded = (angle * (1 / math.pi) + shift) + _ROUNDER
    half_turns = (rounded - _ROUNDER) - shift
    value = _small_sine(angle - half_turns * _PI[0] - half_turns * _PI[1] - half_turns * _PI[2])
    return float(float_from_bits(bits_of_float(value) ^ (bits_of_float(rounded) << 63)))


@helper
def cos_of_turns(turns: float) -> float:
    """cos(2 pi turns), whose reduction is exact for every double."""
    return _small_sine(math.tau * (0.25 - abs(turns - np.rint(turns))))


@helper
def fill_waves(angles: Floats, shift: float, waves: Floats) -> None:
    """Sines for a shift of 0, and cosines for 0.5. The two arrays must not overlap."""
    any_large = False
    for index in range(len(waves)):
        waves[index] = _sine(angles[index], shift)
        any_large |= abs(angles[index]) > _LARGEST_REDUCED
    for index in range(len(waves) if any_large else 0):
        if abs(angles[index]) > _LARGEST_REDUCED:
            waves[index] = math.cos(angles[index]) if shift else math.sin(angles[index])


@polynomial_helper
def exp(power: float) -> float:
    held = -750.0 if power < -750 else 710.0 if power > 710 else power
    rounded = held * (1 / math.log(2)) + _ROUNDER
    doublings = rounded - _ROUNDER
    rest, series = held - doublings * _LN_2[0] - doublings * _LN_2[1], 0.0
    for coefficient in _EXPONENTIAL:
        series = series * rest + coefficient
    # In two factors, since one power of two could not reach the very largest and smallest results.
    exponent = bits_of_float(rounded) - bits_of_float(_ROUNDER)
    half = exponent >> 1
    return float(
        series * float_from_bits((half + 1023) << 52) * float_from_bits((exponent - half + 1023) << 52)
    )


@polynomial_helper
def log(value: float) -> float:
    tiny = value < 1e-300
    bits = bits_of_float(value * 2.0**100 if tiny else value)
    exponent = (bits - bits_of_float(math.sqrt(0.5))) >> 52
    near_one = float_from_bits(bits - (exponent << 52))
    ratio = (near_one - 1) / (near_one + 1)
    square, series = ratio * ratio, 0.0
    for coefficient in _LOGARITHM:
        series = series * square + coefficient
    result: float = ratio * series + (exponent - (100 if tiny else 0)) * math.log(2)
    special = -math.inf if value == 0 else math.nan if value < 0 else value
    return result if (value > 0) & (value < math.inf) else special


@kernel
def _waves(angles: Floats, shift: float, waves: Floats) -> None:
    fill_waves(angles, shift, waves)


def sin(angles: Floats, shift: float = 0.0) -> Floats:
    waves = np.empty(angles.shape)
    _waves(angles.ravel(), shift, waves.ravel())
    return waves


def cos(angles: Floats) -> Floats:
    return sin(angles, 0.5)
