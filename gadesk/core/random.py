"""Random numbers as a pure function of a key, so that no generator state is ever stored.

The generator is SplitMix64 (Steele, Lea and Flood 2014). A key is an integer below 2**63. Keys that
differ at all, even by one, give unrelated streams.
"""

import math
from functools import partial
from typing import Any, NewType

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from gadesk.core import threads
from gadesk.core.arrays import INTEGER, Array, Floats, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.exponential import log, log1p
from gadesk.core.maths.trigonometry import cos_of_turns

Stream = NewType("Stream", Array)
"""A generator's state, which lives inside one kernel call."""

KEYS_PER_STAGE = 8
"""A stage that is handed `key` may also use the keys up to `key + 7`."""

_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_WORD = 2**64 - 1


def derive_key(seed: int, generation: int, round_number: int = 0) -> int:
    """The first of the 256 keys that belong to one round of births."""
    value = (seed * 0xD1342543DE82EF95 + (generation << 24) + round_number) & _WORD
    value = (value ^ value >> 32) * 0xAF251AF3B0F025B5 & _WORD
    return (value >> 9) << 8


@helper
def _scramble(state: Any) -> Any:
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@intrinsic  # type: ignore[untyped-decorator]
def stream_from_state(_: Any, state: Any) -> Any:
    """A stream on the caller's stack, where the state stays in a register and nothing is allocated."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])

    return types.CPointer(types.uint64)(types.uint64), generate


@helper
def first_state(key: int) -> Any:
    """In a kernel, `stream_from_state(first_state(key))` opens the stream of a key."""
    return _scramble(np.uint64(key) * _GAMMA)


@helper
def state_after(key: int, words: int) -> Any:
    """The state of a key's stream once it has given so many words. A thread starts its rows from there."""
    return first_state(key) + np.uint64(words) * _GAMMA


@helper
def next_word(stream: Stream) -> Any:
    stream[0] += _GAMMA
    return _scramble(stream[0])


@helper
def word_at(state: Any, index: int) -> Any:
    """A stream's word by its number. Loops that use this have no chain of states, so they vectorise."""
    return _scramble(state + np.uint64(index + 1) * _GAMMA)


@helper
def to_uniform(word: Any) -> float:
    """From 0 up to, but not including, 1."""
    return float(np.int64(word >> np.uint64(11))) / 2**53


@helper
def next_uniform(stream: Stream) -> float:
    return to_uniform(next_word(stream))


@helper
def next_below(stream: Stream, limit: int) -> int:
    return int(next_uniform(stream) * limit)


@kernel
def _fill_words(key: int, drawn: Array) -> None:
    state = first_state(key)
    for index in range(len(drawn)):
        drawn[index] = word_at(state, index)


@helper
def fill_below(key: int, limit: int, first: int, drawn: Array) -> None:
    """In a kernel, what `integers` gives or, with a limit of 1, `uniforms`, from the `first` on."""
    state = state_after(key, first)
    for index in range(len(drawn)):
        drawn[index] = to_uniform(word_at(state, index)) * limit


@kernel
def _fill_below(key: int, limit: int, first: int, drawn: Array) -> None:
    fill_below(key, limit, first, drawn)


@kernel
def _fill_normal(key: int, first: int, drawn: Floats) -> None:
    state = state_after(key, 2 * first)
    for index in range(len(drawn)):  # Box and Muller's method.
        radius = math.sqrt(abs(2 * log(1 - to_uniform(word_at(state, 2 * index)))))
        drawn[index] = radius * cos_of_turns(to_uniform(word_at(state, 2 * index + 1)))


@kernel
def fill_occurrences(key: int, trials: int, probability: float, found: Integers) -> int:
    """Puts what `occurrences` gives at the start of `found`, and returns how many they are."""
    stream = stream_from_state(first_state(key))
    if probability > 0.2:
        count = 0
        for trial in range(trials):
            found[min(count, len(found) - 1)] = trial
            count += next_uniform(stream) < probability
        return min(count, len(found))
    # The gaps between successes are geometric, so the cost follows the successes and not the trials.
    state = first_state(key)
    scale = 1.0 / log1p(-probability)
    position = -1
    count = 0
    while count < len(found):
        gaps = found[count : count + 32]  # Drawn in batches, so that the logarithms vectorise.
        for index in range(len(gaps)):
            gap = log(1.0 - to_uniform(word_at(state, count + index))) * scale
            gaps[index] = int(gap) if abs(gap) < trials else trials
        for index in range(len(gaps)):
            position += gaps[index] + 1
            if position >= trials:
                return count + index
            gaps[index] = position
        count += len(gaps)
    return count


def coins(key: int, rows: int, count: int) -> Array:
    """Rows of `count` fair bits each, packed as `numpy.unpackbits` expects."""
    width = (count + 7) // 8
    words = np.empty((rows * width + 7) // 8, "<u8")
    _fill_words(key, words)
    return words.view(np.uint8)[: rows * width].reshape(rows, width)


def uniforms(key: int, count: int) -> Floats:
    """Numbers from 0 up to, but not including, 1."""
    drawn = np.empty(count)
    if count < threads.LEAST_DRAWS:
        _fill_below(key, 1, 0, drawn)
    else:
        threads.split_filling(partial(_fill_below, key, 1), drawn, 5e-10 * count)
    return drawn


def normals(key: int, count: int) -> Floats:
    """Numbers from the standard normal distribution."""
    drawn = np.empty(count)
    if count < threads.LEAST_DRAWS:
        _fill_normal(key, 0, drawn)
    else:
        threads.split_filling(partial(_fill_normal, key), drawn, 4e-9 * count)
    return drawn


def integers(key: int, count: int, limit: int) -> Integers:
    """Whole numbers from 0 to `limit - 1`."""
    drawn = np.empty(count, INTEGER)
    _fill_below(key, limit, 0, drawn)
    return drawn


def room_for_occurrences(trials: int, probability: float) -> Integers:
    # Twice the mean plus 100 is passed with a probability below 1e-35.
    return np.empty(int(2 * trials * probability) + 100, INTEGER)


def occurrences(key: int, trials: int, probability: float) -> Integers:
    """Which of `trials` independent events happen, in rising order."""
    found = room_for_occurrences(trials, probability)
    return found[: fill_occurrences(key, trials, probability, found)]


def shuffled(key: int, count: int) -> Integers:
    """The numbers below `count` in a random order."""
    return np.argsort(uniforms(key, count), kind="stable")
