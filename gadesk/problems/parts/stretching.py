"""How a variable without a bound is searched.

A real one has a gene with bounds. Up to 1 the gene is a plain multiple of the value, so that linear
constraints stay linear. Beyond that it is stretched, and its end reaches ten thousand million times as far.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.random import uniforms
from gadesk.encodings.values import Values

CORE = 64
"""The part that is not stretched covers at least so many times a variable's usual size."""
_END = 1.9968


def core_of(size: float) -> float:
    """The value at a gene of 1. It is a power of 2, so that genes below that lose no digit."""
    return math.ldexp(CORE, math.frexp(size)[1])


def stretched(genes: Floats) -> Floats:
    beyond = genes - np.minimum(np.maximum(genes, -1), 1)
    if not beyond.any():
        return genes
    return np.asarray(genes + beyond * beyond * beyond / np.square(np.square(1 - np.abs(beyond))))


def leverage(genes: Floats) -> Floats:
    """By how many times a gene's relative rounding error grows in its value, at most."""
    return np.where(np.abs(genes) > 1, 8 / (2 - np.abs(genes)), 1)


def _inverse(rising: Callable[[Floats], Floats], values: ArrayLike, end: float) -> Floats:
    """Of an odd function that is nowhere below its argument, by bisection."""
    sizes = np.abs(np.asarray(values, float))
    low = np.zeros(sizes.shape)
    high = np.minimum(sizes, end)
    for _ in range(55):
        middle = (low + high) / 2
        short = rising(middle) < sizes
        low = np.where(short, middle, low)
        high = np.where(short, high, middle)
    return np.asarray(np.copysign(high, values))


def unstretched(values: ArrayLike) -> Floats:
    """The genes whose values are nearest to these."""
    plain = np.asarray(values, float)
    if ((np.abs(plain) <= 1) | np.isinf(plain)).all():
        return plain.clip(-_END, _END)
    return _inverse(stretched, plain, _END)


def _heavy_tailed(draws: Floats) -> Floats:
    """Half of all even draws from -1 to 1 give less than 2, and a tenth more than 700."""
    return np.asarray(draws / np.square(np.square((1 - draws) * (1 + draws))))


@dataclass(frozen=True)
class StretchedValues(Values):
    """Numbers of which some have a vast range, where an even draw would hardly ever be of any use."""

    scales: tuple[float, ...]
    """For each such gene its usual size, and 0 for the others."""

    @cached_property
    def _leaning(self) -> tuple[Integers, Floats, Floats, Floats]:
        genes = np.flatnonzero(self.scales)
        scales = np.array(self.scales)[genes]
        first, last = (_inverse(_heavy_tailed, bound[genes] / scales, 0.9999) for bound in self.bounds[:2])
        return genes, scales, first, last

    def random(self, count: int, key: int) -> Genomes:
        genes, scales, first, last = self._leaning
        low, high, whole = (each[genes] for each in self.bounds)
        shares = uniforms(key, count * self.length).reshape(count, self.length)
        values = scales * _heavy_tailed(first + shares[:, genes] * (last - first))
        genomes = self.at_shares(shares)
        genomes[:, genes] = np.where(whole, np.rint(values), values).clip(low, high)
        return genomes
