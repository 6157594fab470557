"""The population of rules as kernels hold it.

A rule lives in a slot. For each level of each attribute, a row of bits tells which slots accept it, so a
match set is found by ANDing one row for each attribute, 64 rules at a time.
"""

from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Bytes, Floats, Integers
from gadesk.core.bits import lowest_one
from gadesk.core.jit import helper
from gadesk.encodings.rules.language import (
    ACTION,
    COPIES,
    ERROR,
    FITNESS,
    HIGH,
    LOW,
)

EXPERIENCE, SET_SIZE, LAST_BRED, FIGURES = range(COPIES + 1, COPIES + 5)
TIME, TRIALS, GUESSED, COVERED, BORN, SUBSUMED, DELETED, COUNTS = range(8)
"""The trials so far, and then what happened in the latest ones."""

NURSERY = 2
"""The last slots, in which a rule is made before it enters the population."""
_ONE = np.uint64(1)


class Parameters(NamedTuple):
    population: int
    learning_rate: float
    tolerance: float
    generality: float
    breeding_interval: float
    crossover: float
    mutation: float
    experience: float
    tournament: bool
    subsumes_children: bool
    subsumes_sets: bool


class Pool(NamedTuple):
    conditions: Bytes
    figures: Floats
    accepting: Array
    """A row of bits for each level of each attribute."""
    living: Array
    firsts: Integers
    tops: Bytes
    numbers: Array
    counts: Floats


@helper
def register(pool: Pool, slot: int) -> None:
    word, bit = slot >> 6, _ONE << np.uint64(slot & 63)
    pool.living[word] |= bit
    for attribute in range(len(pool.tops)):
        low, high = pool.conditions[slot, attribute, LOW], pool.conditions[slot, attribute, HIGH]
        first = pool.firsts[attribute]
        for level in range(pool.firsts[attribute + 1] - first):
            others = pool.accepting[first + level, word] & ~bit
            pool.accepting[first + level, word] = others | bit if low <= level <= high else others


@helper
def copy_rule(pool: Pool, source: int, target: int) -> None:
    for attribute in range(len(pool.tops)):
        for end in range(2):
            pool.conditions[target, attribute, end] = pool.conditions[source, attribute, end]
    for figure in range(FIGURES):
        pool.figures[figure, target] = pool.figures[figure, source]


@helper
def enter(pool: Pool, newcomer: int) -> int:
    """Moves a rule from the nursery into the first free slot."""
    word = 0
    while ~pool.living[word] == 0:
        word += 1
    slot: int = 64 * word + lowest_one(~pool.living[word])
    copy_rule(pool, newcomer, slot)
    register(pool, slot)
    return slot


@helper
def vacate(pool: Pool, slot: int) -> None:
    pool.living[slot >> 6] &= ~(_ONE << np.uint64(slot & 63))
    pool.figures[COPIES, slot] = 0.0
    pool.figures[FITNESS, slot] = 0.0


@helper
def find_matching(pool: Pool, levels: Bytes, bits: Array, matching: Integers) -> int:
    for word in range(len(bits)):
        bits[word] = pool.living[word]
    for attribute in range(len(levels)):
        row = pool.accepting[pool.firsts[attribute] + levels[attribute]]
        for word in range(len(bits)):
            bits[word] &= row[word]
    count = 0
    for word in range(len(bits)):
        left = bits[word]
        while left:
            matching[count] = 64 * word + lowest_one(left)
            count += 1
            left &= left - _ONE
    return count


@helper
def is_trusted(figures: Floats, rule: int, given: Parameters) -> bool:
    return bool(figures[EXPERIENCE, rule] > given.experience and figures[ERROR, rule] < given.tolerance)


@helper
def includes(pool: Pool, general: int, special: int) -> bool:
    """Whether one rule has the other's action, and accepts all that it does."""
    if pool.figures[ACTION, general] != pool.figures[ACTION, special]:
        return False
    wide, narrow = pool.conditions[general], pool.conditions[special]
    for attribute in range(len(wide)):
        if wide[attribute, LOW] > narrow[attribute, LOW] or wide[attribute, HIGH] < narrow[attribute, HIGH]:
            return False
    return True
