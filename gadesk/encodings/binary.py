"""Bit strings, a byte a bit."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gadesk.core import threads
from gadesk.core.arrays import Array, Bytes, Floats, Genomes
from gadesk.core.jit import kernel
from gadesk.core.random import coins
from gadesk.encodings.base import Encoding
from gadesk.pictures.colours import ONE, ZERO
from gadesk.pictures.picture import Key


@kernel
def _count_ones(genomes: Genomes, ones: Array) -> float:
    """Fills in each bit's count of ones, and returns the diversity."""
    size, length = genomes.shape
    # Four rows at a time, so that the counts are read and written a quarter as often.
    for row in range(0, size - 3, 4):
        first, second, third, fourth = genomes[row], genomes[row + 1], genomes[row + 2], genomes[row + 3]
        for bit in range(length):
            ones[bit] += np.uint8(first[bit] + second[bit] + third[bit] + fourth[bit])
    for row in range(size - size % 4, size):
        for bit in range(length):
            ones[bit] += genomes[row, bit]
    return _diversity(ones, size)


@kernel
def _diversity(ones: Array, size: int) -> float:
    length = len(ones)
    unlike_pairs = 0
    for bit in range(length):
        unlike_pairs += ones[bit] * (size - ones[bit])
    return float(4.0 * unlike_pairs / (size * size * length))


@dataclass(frozen=True)
class Binary(Encoding):
    name = "binary"
    dtype = np.uint8
    gene = "bit"
    profile_name = "Share of ones"
    legend = (Key("one", ONE), Key("zero", ZERO))

    @property
    def choices(self) -> Floats:
        return np.full(self.length, 2.0)

    def random(self, count: int, key: int) -> Genomes:
        return np.unpackbits(coins(key, count, self.length), axis=1, count=self.length)

    def holds(self, genomes: Genomes) -> bool:
        return bool(genomes.max(initial=0) <= 1)

    def text(self, genome: Genomes) -> str:
        return (genome + ord("0")).tobytes().decode()

    def colours(self, genomes: Genomes) -> Bytes:
        return genomes * np.uint8(ONE - ZERO) + np.uint8(ZERO)

    def diversity(self, genomes: Genomes) -> float:
        seconds = 4e-11 * genomes.size
        if seconds < threads.LEAST_SECONDS:
            return _count_ones(genomes, np.zeros(self.length, np.int32))
        counts = threads.split_arrays(self._ones, (genomes,), seconds)
        return _diversity(np.array(counts).sum(axis=0, dtype=np.int32), len(genomes))

    def agreement(self, genomes: Genomes) -> Floats:
        # Counts come before dividing, because 2/20 <= 1 - 0.9 is false in floating point.
        ones = self._ones(genomes)
        return np.asarray(np.maximum(ones, len(genomes) - ones) / len(genomes))

    def profile(self, genomes: Genomes) -> Floats:
        return self._ones(genomes) / len(genomes)

    def thresholds(self, tau: float) -> tuple[float, ...]:
        return (1 - tau, tau)

    def _ones(self, genomes: Genomes) -> Array:
        ones = np.zeros(self.length, np.int32)
        _count_ones(genomes, ones)
        return ones


class NumberCoding(NamedTuple):
    """How a stretch of bits stands for a number between `low` and `high`."""

    bits: int
    gray: bool
    steps: int
    """The whole number that stands for `high`."""
    low: float
    high: float


@dataclass(frozen=True)
class BinaryNumbers(Binary):
    """Numbers written in bits. Two genomes are alike if their numbers are."""

    coding: NumberCoding = field(compare=False)

    def decode(self, genomes: Genomes) -> Floats:
        coding = self.coding
        bits = genomes.reshape(*genomes.shape[:-1], self.length // coding.bits, coding.bits)
        shares = whole_numbers(from_gray(bits) if coding.gray else bits) / coding.steps
        return np.asarray(np.minimum(coding.low + (coding.high - coding.low) * shares, coding.high))

    def traits(self, genomes: Genomes) -> Floats:
        return (self.decode(genomes) - self.coding.low) / (self.coding.high - self.coding.low)


def whole_numbers(bits: Genomes) -> Array:
    """The numbers that the bits along the last axis spell, most significant first. At most 62 bits."""
    return np.asarray(bits @ (1 << np.arange(bits.shape[-1] - 1, -1, -1, dtype=np.int64)))


def from_gray(bits: Genomes) -> Genomes:
    """Plain binary for Gray code, in which neighbouring numbers differ in one bit."""
    return np.bitwise_xor.accumulate(bits, axis=-1)


def bits_for(span: float, precision: float) -> int:
    """The fewest bits whose steps across a span are no larger than `precision`."""
    values = (min(span / precision, 1e300) + 1) * (1 - 7e-13)  # A little less, for the rounding of decimals.
    return max(1, (math.ceil(values) - 1).bit_length())
