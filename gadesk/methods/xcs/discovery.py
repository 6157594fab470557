"""Where new rules come from: covering, and the genetic algorithm within an action set."""

from gadesk.core.arrays import Bytes, Floats, Integers
from gadesk.core.jit import helper
from gadesk.core.random import Stream, next_below, next_uniform
from gadesk.encodings.rules.language import (
    ACTION,
    COPIES,
    ERROR,
    FITNESS,
    HIGH,
    LOW,
    PREDICTION,
)
from gadesk.methods.xcs.pool import (
    BORN,
    COVERED,
    EXPERIENCE,
    LAST_BRED,
    NURSERY,
    SET_SIZE,
    SUBSUMED,
    TIME,
    Parameters,
    Pool,
    copy_rule,
    enter,
    includes,
    is_trusted,
)

FIRST_PREDICTION, FIRST_FITNESS = 10.0, 0.01
CHILD_SHARE = 0.1
"""Of its parents' fitness, since a child has yet to prove itself."""
TOURNAMENT_SHARE = 0.4
WIDE_SHARE = 0.8
"""Of new intervals. The narrow ones find classes that lie in thin bands."""


@helper
def _set_test(pool: Pool, rule: int, attribute: int, level: int, cares: bool, stream: Stream) -> None:
    """A test that accepts the input. For a number, it is an interval with a random reach on each side."""
    top = int(pool.tops[attribute])
    low, high = 0, top
    if cares:
        low = high = int(level)
        if pool.numbers[attribute]:
            farthest = 1 + (top * 3 // 4 if next_uniform(stream) < WIDE_SHARE else top // 8)
            low = max(0, low - next_below(stream, farthest))
            high = min(top, high + next_below(stream, farthest))
    pool.conditions[rule, attribute, LOW] = low
    pool.conditions[rule, attribute, HIGH] = high


@helper
def cover(pool: Pool, levels: Bytes, action: int, generality: float, stream: Stream) -> int:
    rule, figures = len(pool.conditions) - 1, pool.figures
    for attribute in range(len(levels)):
        _set_test(pool, rule, attribute, levels[attribute], next_uniform(stream) >= generality, stream)
    figures[ACTION, rule] = action
    figures[PREDICTION, rule] = FIRST_PREDICTION
    figures[ERROR, rule] = figures[EXPERIENCE, rule] = 0.0
    figures[FITNESS, rule] = FIRST_FITNESS
    figures[COPIES, rule] = figures[SET_SIZE, rule] = 1.0
    figures[LAST_BRED, rule] = pool.counts[TIME]
    pool.counts[COVERED] += 1
    return enter(pool, rule)


@helper
def is_due(figures: Floats, acting: Integers, time: float, interval: float) -> bool:
    waited, copies = 0.0, 0.0
    for rule in acting:
        waited += (time - figures[LAST_BRED, rule]) * figures[COPIES, rule]
        copies += figures[COPIES, rule]
    return waited > interval * copies


@helper
def _parent(figures: Floats, acting: Integers, tournament: bool, stream: Stream) -> int:
    winner, best = -1, -1.0
    while tournament and winner < 0:
        for rule in acting:
            each = figures[FITNESS, rule] / figures[COPIES, rule]
            for _ in range(int(figures[COPIES, rule]) if each > best else 0):
                if next_uniform(stream) < TOURNAMENT_SHARE:
                    winner, best = rule, each
                    break
    if tournament:
        return winner
    total = 0.0
    for rule in acting:
        total += figures[FITNESS, rule]
    point = next_uniform(stream) * total
    for rule in acting:
        point -= figures[FITNESS, rule]
        if point < 0:
            return int(rule)
    return int(acting[-1])


@helper
def _cross(pool: Pool, one: int, other: int, stream: Stream) -> None:
    conditions, figures = pool.conditions, pool.figures
    first, second = next_below(stream, len(pool.tops) + 1), next_below(stream, len(pool.tops) + 1)
    for attribute in range(min(first, second), max(first, second)):
        for end in range(2):
            kept = conditions[one, attribute, end]
            conditions[one, attribute, end] = conditions[other, attribute, end]
            conditions[other, attribute, end] = kept
    for figure in range(PREDICTION, FITNESS + 1):
        figures[figure, one] = figures[figure, other] = (figures[figure, one] + figures[figure, other]) / 2


@helper
def _mutate(pool: Pool, rule: int, levels: Bytes, actions: int, rate: float, stream: Stream) -> None:
    """The child still matches the input. A test appears or goes, or one end of an interval moves."""
    for attribute in range(len(levels)):
        if next_uniform(stream) < rate:
            ends, level, top = pool.conditions[rule, attribute], int(levels[attribute]), pool.tops[attribute]
            is_free = ends[LOW] == 0 and ends[HIGH] == top
            if is_free or not pool.numbers[attribute] or next_uniform(stream) < 0.3:
                _set_test(pool, rule, attribute, level, is_free, stream)
                continue
            step = (1 + next_below(stream, 1 + top // 6)) * (2 * next_below(stream, 2) - 1)
            if next_uniform(stream) < 0.5:
                ends[LOW] = min(max(ends[LOW] + step, 0), level)
            else:
                ends[HIGH] = max(min(ends[HIGH] + step, top), level)
    if next_uniform(stream) < rate:
        pool.figures[ACTION, rule] = (
            pool.figures[ACTION, rule] + 1 + next_below(stream, actions - 1)
        ) % actions


@helper
def breed(
    pool: Pool, acting: Integers, levels: Bytes, actions: int, given: Parameters, stream: Stream
) -> tuple[int, int]:
    """Leaves two children in the nursery, and returns their parents."""
    figures, nursery = pool.figures, len(pool.conditions) - NURSERY
    for rule in acting:
        figures[LAST_BRED, rule] = pool.counts[TIME]
    mother = father = 0
    for child in range(nursery, nursery + 2):
        mother, father = father, _parent(figures, acting, given.tournament, stream)
        copy_rule(pool, father, child)
        figures[FITNESS, child] *= CHILD_SHARE / figures[COPIES, father]
        figures[COPIES, child] = 1.0
        figures[EXPERIENCE, child] = 0.0
    if next_uniform(stream) < given.crossover:
        _cross(pool, nursery, nursery + 1, stream)
    for child in range(nursery, nursery + 2):
        _mutate(pool, child, levels, actions, given.mutation, stream)
    pool.counts[BORN] += 2
    return mother, father


@helper
def host_of(pool: Pool, child: int, parents: tuple[int, int], matching: Integers, given: Parameters) -> int:
    """The rule of which a child becomes a copy, or -1. Its equal can only be among those that match."""
    for parent in parents:
        trusted = given.subsumes_children and is_trusted(pool.figures, parent, given)
        if trusted and includes(pool, parent, child):
            pool.counts[SUBSUMED] += 1
            return parent
    for rule in matching:
        if includes(pool, rule, child) and includes(pool, child, rule) and pool.figures[COPIES, rule] > 0:
            return int(rule)
    return -1
