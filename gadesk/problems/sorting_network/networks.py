"""Running networks on strings of 0s and 1s, 64 strings to a machine word.

A gene is a place in the list of `pairs_of`, or BLANK. A comparator puts the smaller value on the wire with
the lower number. A network that sorts every string of 0s and 1s sorts any numbers.
"""

import math
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Bytes, Genomes, Integers
from gadesk.core.interruption import polled
from gadesk.core.jit import kernel

BLANK = 0
_BLOCK = 128
"""The words that go through a network together. They stay in the processor's fastest cache."""


@cache
def pairs_of(inputs: int) -> Integers:
    """For each gene, its two wires. A blank joins wire 0 to itself."""
    return np.array([(0, 0), *combinations(range(inputs), 2)], np.int64)


def packed(strings: Bytes) -> Array:
    """From a row a string to a row a wire. Sorted strings of 0s fill up the last word or block."""
    unit = 64 if len(strings) <= 64 * _BLOCK else 64 * _BLOCK
    padded = np.zeros((strings.shape[1], math.ceil(len(strings) / unit) * unit), np.uint8)
    padded[:, : len(strings)] = strings.T
    return np.packbits(padded, axis=1, bitorder="little").view("<u8")


@cache
def every_string(inputs: int) -> Array:
    numbers = np.arange(1 << inputs, dtype=np.uint32)
    return packed(np.stack([(numbers >> wire & 1).astype(np.uint8) for wire in range(inputs)], axis=1))


@kernel
def _run(
    genomes: Genomes,
    pairs: Integers,
    strings: Array,
    wires: Array,
    used: Array,
    unsorted: Array,
    halt: bytearray,
) -> None:
    words = wires.shape[1]  # Loops over whole rows are vectorised even when bounds are checked.
    for row in range(len(genomes)):
        if halt[0]:
            return
        for start in range(0, strings.shape[1], words):
            for wire in range(len(wires)):
                source, target = strings[wire][start:], wires[wire]
                for word in range(words):
                    target[word] = source[word]
            for place in range(genomes.shape[1]):
                gene = genomes[row, place]
                if gene != BLANK:
                    low, high = wires[pairs[gene, 0]], wires[pairs[gene, 1]]
                    swapped = np.uint64(0)
                    for word in range(words):
                        swaps = low[word] & ~high[word]
                        low[word] ^= swaps
                        high[word] ^= swaps
                        swapped |= swaps
                    used[row, place] |= swapped != 0
            faults = unsorted[row][start:]
            for wire in range(len(wires) - 1):
                low, high = wires[wire], wires[wire + 1]
                for word in range(words):
                    faults[word] |= low[word] & ~high[word]


class Trial(NamedTuple):
    """A row a network."""

    used: Array
    """For each gene, whether it swapped anything. The others are no part of the network."""
    unsorted: Array
    """A bit for each string that came out unsorted."""

    @property
    def failures(self) -> Integers:
        return np.asarray(np.bitwise_count(self.unsorted).sum(axis=1, dtype=np.int64))

    def failed(self, count: int) -> Bytes:
        """A column for each of the first `count` strings."""
        return np.unpackbits(self.unsorted.view(np.uint8), axis=1, count=count, bitorder="little")


def tried(genomes: Genomes, strings: Array) -> Trial:
    """What these networks do to packed strings."""
    inputs, words = strings.shape
    trial = Trial(np.zeros(genomes.shape, bool), np.zeros((len(genomes), words), "<u8"))
    wires = np.empty((inputs, min(words, _BLOCK)), np.uint64)
    with polled() as halt:
        _run(genomes, pairs_of(inputs), strings, wires, *trial, halt)
    return trial


def comparators_of(genome: Genomes, inputs: int) -> Integers:
    """The network that a genome stands for, as pairs of wires from 0."""
    return np.asarray(pairs_of(inputs)[genome[tried(genome[None], every_string(inputs)).used[0]]])
