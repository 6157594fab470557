"""Evenly spaced values, and ranges for what has no bounds."""

import math
from fractions import Fraction
from typing import NamedTuple

from gadesk.core.arrays import Floats


def as_written(value: float) -> Fraction:
    return Fraction(int(value)) if value % 1 == 0 else Fraction(str(value))


class Grid(NamedTuple):
    """Values that are an origin plus a whole number of steps. The gene is that number."""

    origin: Fraction
    step: Fraction
    lowest: int
    highest: int

    def values(self, genes: Floats) -> Floats:
        # Counting in the last decimal place is exact, so that three steps of 0.1 make 0.3.
        unit = math.lcm(self.origin.denominator, self.step.denominator)
        if 1 < unit <= 10**15:
            return (float(self.origin * unit) + float(self.step * unit) * genes) / unit
        return float(self.origin) + float(self.step) * genes


class Search(NamedTuple):
    """Where a variable without a bound is looked for."""

    low: float
    high: float
    scale: float = 0
    """Its usual size, if the range is far wider. Random values then lean towards that size."""
    stretches: bool = False
    """Whether its gene is stretched by that scale. Only then may the ends be infinite."""
