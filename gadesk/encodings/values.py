"""Numbers written directly, each within its own bounds. Some or all may have to be whole."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gadesk.core import threads
from gadesk.core.arrays import Array, Bytes, Floats, Genomes, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.random import uniforms
from gadesk.encodings.base import Encoding
from gadesk.pictures.colours import ONE, ZERO, Scale, shade
from gadesk.pictures.picture import Key

_BLOCK_GENES = 250_000


class Bounds(NamedTuple):
    low: Floats
    high: Floats
    whole: Array


@helper
def settle(value: float, low: float, high: float, whole: bool) -> float:
    """The nearest legal value."""
    value = np.rint(value) if whole else value
    capped = high if value > high else value
    return low if value < low else capped


@helper
def at_share(share: float, low: float, high: float, whole: bool) -> float:
    """The value for a uniform draw. The whole numbers at the ends are as likely as the others."""
    return settle(low - 0.5 * whole + share * (high - low + whole), low, high, whole)


@kernel
def _spread_out(genomes: Genomes, low: Floats, high: Floats, whole: Array) -> None:
    for row in range(len(genomes)):
        for gene in range(len(low)):
            genomes[row, gene] = at_share(genomes[row, gene], low[gene], high[gene], whole[gene])


@kernel
def _mean_deviation(
    genomes: Genomes, first: int, low: Floats, high: Floats, sums: Floats, squares: Floats
) -> float:
    """`sums` and `squares` are of the distances from genome 0. They hold those before the `first` already."""
    _add_distances(genomes[first:], genomes[0], sums, squares)
    total = 0.0
    for gene in range(len(sums)):
        if high[gene] > low[gene]:
            mean = sums[gene] / len(genomes)
            total += math.sqrt(abs(squares[gene] / len(genomes) - mean * mean)) / (high[gene] - low[gene])
    return total / len(sums)


@kernel
def _add_distances(genomes: Genomes, origin: Genomes, sums: Floats, squares: Floats) -> None:
    for row in range(len(genomes)):
        genome = genomes[row]
        for gene in range(len(sums)):
            distance = genome[gene] - origin[gene]
            sums[gene] += distance
            squares[gene] += distance * distance


def _distances_in_blocks(genomes: Genomes) -> Floats:
    """The sums and squares of a large population. The blocks are fixed, so the cores change no rounding."""
    size = max(_BLOCK_GENES // genomes.shape[1], 32)
    totals = np.zeros((math.ceil(len(genomes) / size), 2, genomes.shape[1]))

    def add(blocks: slice) -> None:
        for block in range(blocks.start, blocks.stop):
            _add_distances(genomes[block * size : (block + 1) * size], genomes[0], *totals[block])

    threads.split(add, len(totals), 2.5e-10 * genomes.size)
    return np.asarray(totals.sum(axis=0))


@dataclass(frozen=True)
class Values(Encoding):
    name = "value"
    dtype = np.float64
    legend = (Key("high", ONE), Key("low", ZERO))

    low: tuple[float, ...]
    high: tuple[float, ...]
    whole: tuple[bool, ...]

    @staticmethod
    def alike(length: int, low: float, high: float, *, whole: bool = False) -> "Values":
        return Values(length, (low,) * length, (high,) * length, (whole,) * length)

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds(np.array(self.low, float), np.array(self.high, float), np.array(self.whole))

    @property
    def choices(self) -> Floats:
        low, high, whole = self.bounds
        return np.where(whole | (low == high), high - low + 1, math.inf)

    def numbered(self, numbers: Integers) -> Genomes:
        return super().numbered(numbers) + self.bounds.low

    def random(self, count: int, key: int) -> Genomes:
        return self.at_shares(uniforms(key, count * self.length).reshape(count, self.length))

    def at_shares(self, shares: Floats) -> Genomes:
        """Turns points of the unit cube into genomes, in place."""
        _spread_out(shares, *self.bounds)
        return shares

    def shares(self, genomes: Genomes) -> Floats:
        """The points of the unit cube that stand for these genomes."""
        low, high, whole = self.bounds
        return np.asarray((genomes - low + 0.5 * whole) / np.where(high > low, high - low + whole, 1))

    def holds(self, genomes: Genomes) -> bool:
        low, high, whole = self.bounds
        return bool(((low <= genomes) & (genomes <= high)).all() and (genomes[:, whole] % 1 == 0).all())

    def alleles(self, genome: Genomes) -> list[str]:
        digits = 4 if self.length <= 12 else 2  # So that they fit side by side.
        return [f"{gene + 0.0:.{digits}g}" if gene % 1 else str(int(gene)) for gene in genome.tolist()]

    def text(self, genome: Genomes) -> str:
        genes = zip(genome.tolist(), self.whole, strict=True)
        return " ".join(f"{gene + 0.0:.0f}" if whole else f"{gene + 0.0:.10g}" for gene, whole in genes)

    def traits(self, genomes: Genomes) -> Floats:
        low, high, _ = self.bounds
        return np.asarray((genomes - low) / np.where(high > low, high - low, 1))

    def colours(self, genomes: Genomes) -> Bytes:
        return shade(Scale.GENE, self.traits(genomes))

    def profile(self, genomes: Genomes) -> Floats:
        # Reals are hardly ever equal, so those within a fiftieth of the range of the median count as alike.
        low, high, whole = self.bounds
        near = (np.abs(genomes - np.median(genomes, axis=0)) <= (high - low) / 50).mean(axis=0)
        return np.where(whole, self.agreement(genomes), near) if whole.any() else near

    def diversity(self, genomes: Genomes) -> float:
        low, high, _ = self.bounds
        if genomes.size < 4 * _BLOCK_GENES:
            first, sums, squares = 0, np.zeros(self.length), np.zeros(self.length)
        else:
            first, (sums, squares) = len(genomes), _distances_in_blocks(genomes)
        # A uniform draw deviates by 1/sqrt(12) of its range.
        return math.sqrt(12) * _mean_deviation(genomes, first, low, high, sums, squares)
