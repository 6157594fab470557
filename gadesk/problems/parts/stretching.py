"""A real variable without a bound is searched through a gene that has bounds.

Half of the gene's range gives values within twice the variable's usual size, and its ends reach a million
million times that size.
"""

import numpy as np
from numpy.typing import ArrayLike

from gadesk.core.arrays import Floats

_END = 0.9995


def stretched(genes: Floats) -> Floats:
    return np.asarray(genes / np.square(np.square((1 - genes) * (1 + genes))))


def leverage(genes: Floats) -> Floats:
    """By how many times a gene's relative rounding error grows in its value."""
    return np.asarray(1 + 8 * genes * genes / ((1 - genes) * (1 + genes)))


def unstretched(values: ArrayLike) -> Floats:
    """The genes whose values are nearest to these, found by bisection."""
    sizes = np.abs(np.asarray(values, float))
    low = np.zeros(sizes.shape)
    high = np.minimum(sizes, _END)
    for _ in range(55):
        middle = (low + high) / 2
        short = stretched(middle) < sizes
        low = np.where(short, middle, low)
        high = np.where(short, high, middle)
    return np.asarray(np.copysign(high, values))
