"""Twice the precision, from two floats that stand for their exact sum ("double-double" arithmetic)."""

from fractions import Fraction

from gadesk.core.jit import helper
from gadesk.core.maths.lanes import fma

Pair = tuple[float, float]

ROUNDER = 1.5 * 2**52
"""Adding this rounds a number to a whole one, and leaves that in the low bits of the sum."""


def split(numerator: int, denominator: int, count: int = 2) -> tuple[float, ...]:
    """Floats that add up to a fraction, each holding what those before it could not."""
    parts = []
    for _ in range(count):
        parts.append(numerator / denominator)
        top, bottom = parts[-1].as_integer_ratio()
        numerator = numerator * bottom - top * denominator
        denominator *= bottom
    return tuple(parts)


def split_decimal(digits: str) -> tuple[float, ...]:
    return split(*Fraction(digits).as_integer_ratio())


@helper
def two_sum(one: float, other: float) -> Pair:
    """The rounded sum, and exactly what the rounding lost (Knuth)."""
    total = one + other
    from_other = total - one
    return total, (one - (total - from_other)) + (other - from_other)


@helper
def two_product(one: float, other: float) -> Pair:
    """The rounded product, and exactly what the rounding lost."""
    product = one * other
    return product, fma(one, other, -product)
