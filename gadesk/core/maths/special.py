"""The error function and the gamma function, to about 13 digits. What is undefined gives NaN."""

import math
from decimal import Context, Decimal

import numpy as np

from gadesk.core.jit import helper
from gadesk.core.maths.exponential import exp, log
from gadesk.core.maths.trigonometry import tan

_ERF_SERIES = tuple(
    (-1) ** n * 2 / math.sqrt(math.pi) / (math.factorial(n) * (2 * n + 1)) for n in range(11, -1, -1)
)
_SERIES_REACH = 0.5
_WEIGHTS = tuple(float(Context().exp(Decimal(-step * step / 4))) for step in range(13))
_STIRLING = (-691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_STIRLING_SLOPES = tuple(each * (11 - 2 * place) for place, each in enumerate(_STIRLING))
_STIRLING_FROM = 12
_ROOT_2_PI = math.sqrt(2 * math.pi)
_LARGEST_FACTORIAL = 170


@helper
def _polynomial(value: float, coefficients: tuple[float, ...]) -> float:
    """The constant comes last."""
    result = 0.0
    for coefficient in coefficients:
        result = result * value + coefficient
    return result


@helper
def erf(value: float) -> float:
    if abs(value) < _SERIES_REACH:
        return value * _polynomial(value * value, _ERF_SERIES)
    return math.copysign(1 - _upper_tail(abs(value)), value)


@helper
def erfc(value: float) -> float:
    return 1 - erf(value) if value < _SERIES_REACH else _upper_tail(value)


@helper
def _upper_tail(size: float) -> float:
    """The trapezoid rule for the integral of erfc, with its pole taken out."""
    if size > 30:
        return 0.0
    square = size * size
    terms = 0.5 / square
    for step in range(1, 13):
        terms += _WEIGHTS[step] / (square + step * step / 4)
    pole = 2 / (exp(4 * math.pi * size) - 1) if size < 2 * math.pi else 0.0
    return size * exp(-square) * terms / math.pi - pole


@helper
def log_gamma(value: float) -> float:
    """Of a positive number, by Stirling's series."""
    if not value > 0:
        return math.nan
    far, product = value, 1.0
    while far < _STIRLING_FROM:
        product *= far
        far += 1
    series = _polynomial(1 / (far * far), _STIRLING) / far
    return (far - 0.5) * log(far) - far + series - log(product / _ROOT_2_PI)


@helper
def gamma(value: float) -> float:
    rest = value - np.rint(value)
    if rest == 0 and 0 < value <= _LARGEST_FACTORIAL + 1:
        product = 1.0
        for factor in range(2, int(value)):
            product *= factor
        return product
    if value > 0:
        return exp(log_gamma(value))
    if rest == 0:
        return math.nan
    # Euler's reflection formula, with the sine from the tangent of half its angle.
    half = tan(math.pi / 2 * rest)
    sign = 1 - 2 * (np.rint(value) % 2)
    return float(sign * math.pi * (1 + half * half) / (2 * half) * exp(-log_gamma(1 - value)))


@helper
def digamma(value: float) -> float:
    """The slope of the logarithm of gamma."""
    far, result = value, 0.0
    if value <= 0:
        far, result = 1 - value, -math.pi / tan(math.pi * (value - np.rint(value)))
    while far < _STIRLING_FROM:
        result -= 1 / far
        far += 1
    inverse_square = 1 / (far * far)
    return result + log(far) - 0.5 / far - inverse_square * _polynomial(inverse_square, _STIRLING_SLOPES)
