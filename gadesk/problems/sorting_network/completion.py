"""Completing a network, so that it sorts every input.

It follows the set of distinct strings that can come out of the comparators so far. Bit w of a string is the
value on wire w. Each comparator shrinks the set or brings it nearer to order, and the network is whole when
only the n + 1 sorted strings are left. A wire joins the set when a comparator first touches it, so the set
is never near its 2^n strings.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from pydantic import Field

from gadesk.core.arrays import Array, Genomes, Integers
from gadesk.core.interruption import polled
from gadesk.core.jit import helper, kernel
from gadesk.core.random import Stream, first_state, next_below, next_uniform, state_after, stream_from_state
from gadesk.core.spec import Probability
from gadesk.core.threads import split
from gadesk.evaluation.task import Task
from gadesk.operators.improvement.base import Improvement
from gadesk.problems.sorting_network.networks import BLANK, pairs_of
from gadesk.problems.sorting_network.problem import SortingTask

_SIZE, _TOUCHED = range(2)
_NOISE = 1.5
"""The most by which a merge count is inflated at random. Each end draws its own level below this."""


class _Outputs(NamedTuple):
    strings: Array
    present: Array
    """A flag for each of the 2^n strings."""
    counters: Integers
    """The size of the set, and a bit for each wire that has been touched."""


@kernel
def _restore(outputs: _Outputs, strings: Array, touched: int | np.int64) -> None:
    for index in range(outputs.counters[_SIZE]):
        outputs.present[outputs.strings[index]] = 0
    for index in range(len(strings)):
        outputs.strings[index] = strings[index]
        outputs.present[strings[index]] = 1
    outputs.counters[_SIZE], outputs.counters[_TOUCHED] = len(strings), touched


@kernel
def _touch(outputs: _Outputs, wire: int) -> None:
    strings, present, counters = outputs
    size, bit = counters[_SIZE], 1 << wire
    if not counters[_TOUCHED] & bit:
        for index in range(size):
            strings[size + index] = strings[index] | bit
            present[strings[index] | bit] = 1
        counters[_SIZE], counters[_TOUCHED] = 2 * size, counters[_TOUCHED] | bit


@kernel
def _compare(outputs: _Outputs, low: int, high: int) -> bool:
    """Adds a comparator, and tells whether it swaps anything."""
    _touch(outputs, low)
    _touch(outputs, high)
    strings, present, counters = outputs
    both, kept, swapped = (1 << low) | (1 << high), 0, False
    for index in range(counters[_SIZE]):  # Without branches, which would be mispredicted.
        before = strings[index]
        swaps = before & both == 1 << low
        after = before ^ (both * swaps)
        present[before] = 0
        strings[kept] = after
        kept += 1 - present[after]
        present[after] = 1
        swapped |= swaps
    counters[_SIZE] = kept
    return swapped


@helper
def _untouched_wire(stream: Stream, touched: int, inputs: int) -> int:
    wire = next_below(stream, inputs)
    while touched >> wire & 1:
        wire = next_below(stream, inputs)
    return wire


@helper
def _next_pair(outputs: _Outputs, gains: Integers, noise: float, stream: Stream) -> tuple[int, int]:
    """Two untouched wires if there are any, and otherwise the pair that merges about the most strings."""
    strings, present, counters = outputs
    inputs = len(gains)
    every_wire = (1 << inputs) - 1
    if counters[_TOUCHED] != every_wire:
        one = _untouched_wire(stream, counters[_TOUCHED], inputs)
        if counters[_TOUCHED] | 1 << one != every_wire:
            other = _untouched_wire(stream, counters[_TOUCHED] | 1 << one, inputs)
            return min(one, other), max(one, other)
        _touch(outputs, one)
    for low in range(inputs):
        for high in range(inputs):
            gains[low, high] = 0
    for index in range(counters[_SIZE]):
        string = ones = np.int64(strings[index])
        while ones:
            low = trailing_zeros(ones)
            ones &= ones - 1
            zeros = ~string & every_wire & -(1 << low)
            while zeros:
                high = trailing_zeros(zeros)
                zeros &= zeros - 1
                # The lowest bit says that the pair swaps something, and the rest count the merges.
                gains[low, high] = (gains[low, high] | 1) + 2 * present[string ^ (1 << low) ^ (1 << high)]
    best_low, best_high, most = 0, 0, 0.0
    for low in range(inputs):
        for high in range(low + 1, inputs):
            gain = gains[low, high] * (1 + noise * next_uniform(stream)) if gains[low, high] else 0.0
            if gain > most:
                best_low, best_high, most = low, high, gain
    return best_low, best_high


@kernel
def _complete(
    network: Genomes,
    size: int,
    most: int,
    outputs: _Outputs,
    genes: Integers,
    gains: Integers,
    mirror: float,
    key: int,
) -> int:
    """Adds comparators to the first `size`. Returns the new size, or `most + 1` if that many are too few."""
    stream = stream_from_state(first_state(key))
    inputs = len(genes)
    # An odd network does better as an even one without its last wire, than mirrored about its middle wire.
    last_wire = inputs - 1 + inputs % 2
    mirrors, noise = next_uniform(stream) < mirror, _NOISE * next_uniform(stream)
    while outputs.counters[_SIZE] > inputs + 1 or outputs.counters[_TOUCHED] != (1 << inputs) - 1:
        low, high = _next_pair(outputs, gains, noise, stream)
        for _ in range(2 if mirrors and last_wire - low < inputs else 1):
            if _compare(outputs, low, high):
                if size == most:
                    return most + 1
                network[size] = genes[low, high]
                size += 1
            low, high = last_wire - high, last_wire - low
    return size


@kernel
def _replay(network: Genomes, count: int, pairs: Integers, outputs: _Outputs, spare: Array) -> int:
    """Follows the first genes, and moves those that swap something to the front. Returns how many do."""
    spare[0] = 0
    _restore(outputs, spare[:1], np.int64(0))
    size = 0
    for place in range(count):
        gene = network[place]
        if gene != BLANK and _compare(outputs, pairs[gene, 0], pairs[gene, 1]):
            network[size] = gene
            size += 1
    return size


@kernel
def _improve(
    offspring: Genomes,
    pairs: Integers,
    genes: Integers,
    outputs: _Outputs,
    scratch: tuple[Array, Genomes, Integers],
    tries: int,
    mirror: float,
    key: int,
    first: int,
    halt: bytearray,
) -> None:
    stream = stream_from_state(state_after(key, first * (3 + tries)))  # Each child draws that many.
    saved, draft, gains = scratch
    room = offspring.shape[1]
    for row in range(len(offspring)):
        network = offspring[row]
        size = _replay(network, room, pairs, outputs, saved)
        size = _complete(network, size, room, outputs, genes, gains, mirror, next_below(stream, 1 << 53))
        size = min(size, room)
        # Late cuts are likelier, since a short end is cheaper to grow and more often turns out well.
        cut = _replay(network, max(next_below(stream, size), next_below(stream, size)), pairs, outputs, saved)
        count, touched = outputs.counters[_SIZE], outputs.counters[_TOUCHED]
        for index in range(count):
            saved[index] = outputs.strings[index]
        for _ in range(tries):
            if halt[0]:
                return
            _restore(outputs, saved[:count], touched)
            grown = _complete(draft, cut, size, outputs, genes, gains, mirror, next_below(stream, 1 << 53))
            if grown <= size:  # An equal is taken too, so that the search drifts.
                size = grown
                for place in range(cut, size):
                    network[place] = draft[place]
        for place in range(size, room):
            network[place] = BLANK


class Completion(Improvement):
    """Comparators that never swap are dropped, and others are added until every input is sorted. Each new one
    is among those that leave the fewest different outputs.

    Then the network is cut at a random place and its end is grown again, which is kept unless it is longer.
    """

    kind = "completion"
    title = "Completion"
    order = 20
    needs = "a sorting network"

    tries: int = Field(4, ge=0, le=1000)
    """How many new ends are grown for each child."""

    mirror: Probability = Field(0.8, title="Mirror symmetry")
    """The chance that an end is grown symmetrically: each comparator is followed by its mirror image, with
    the wires counted from the other side. Many of the smallest networks are symmetric."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        return isinstance(task, SortingTask)

    def found(self, genomes: Genomes, task: Task, key: int) -> int:
        """A random network is far longer than one that is grown from nothing."""
        genomes[:] = BLANK
        return self.improve(genomes, task, key)

    def improve(self, offspring: Genomes, task: Task, key: int) -> int:
        assert isinstance(task, SortingTask)
        inputs = task.problem.inputs
        pairs = pairs_of(inputs)
        genes = np.zeros((inputs, inputs), np.int64)
        genes[pairs[:, 0], pairs[:, 1]] = np.arange(len(pairs))

        def complete(rows: slice) -> None:
            strings, saved = np.empty((2, 1 << inputs), np.int32)
            outputs = _Outputs(strings, np.zeros(1 << inputs, np.uint8), np.zeros(2, np.int64))
            scratch = saved, np.empty_like(offspring[0]), np.empty_like(genes)
            with polled() as halt:
                _improve(
                    offspring[rows],
                    pairs,
                    genes,
                    outputs,
                    scratch,
                    self.tries,
                    self.mirror,
                    key,
                    rows.start,
                    halt,
                )

        split(complete, len(offspring), 7e-9 * inputs * len(pairs) * 2 * (1 + self.tries) * len(offspring))
        return len(offspring) * self.tries
