"""Kernels that put rules into a list, judged on a sample of inputs. A set of inputs is a row of bits."""

from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Bytes, Floats, Integers
from gadesk.core.bits import lowest_one, ones_in
from gadesk.core.jit import helper, kernel
from gadesk.encodings.rules.language import ACTION, FITNESS, HIGH, LOW, PREDICTION


class Sample(NamedTuple):
    below: Array
    """A row for each level of each attribute and one more, with the inputs that lie below that level."""
    firsts: Integers
    numbers: Array


class Taste(NamedTuple):
    caution: float
    """A rule is judged as if it had so many more inputs on which it did no better than chance (the
    m-estimate), so that a wide rule with a few mistakes beats a narrow one that has been lucky."""
    tidies: bool
    test_price: float
    """The merit that a test must add for tidying to keep it."""


@helper
def _find_covered(condition: Bytes, sample: Sample, covered: Array) -> None:
    below, firsts = sample.below, sample.firsts
    everything = below[firsts[1]]
    for word in range(len(covered)):
        covered[word] = everything[word]
    for attribute in range(len(condition)):
        low, high = condition[attribute, LOW], condition[attribute, HIGH]
        first = firsts[attribute] + attribute
        if high - low + 1 < firsts[attribute + 1] - firsts[attribute]:
            within, under = below[first + high + 1], below[first + low]
            for word in range(len(covered)):
                covered[word] &= within[word] & ~under[word]


@kernel
def cover_all(conditions: Bytes, sample: Sample, covers: Array) -> None:
    for rule in range(len(conditions)):
        _find_covered(conditions[rule], sample, covers[rule])


@kernel
def add_votes(covers: Array, figures: Floats, votes: Floats) -> None:
    """By action and input: the sum of predictions weighted by fitness, and the sum of the weights."""
    for rule in range(len(covers)):
        own, weight = votes[int(figures[ACTION, rule])], figures[FITNESS, rule]
        weighted = weight * figures[PREDICTION, rule]
        for word in range(covers.shape[1]):
            left = covers[rule, word]
            while left:
                case = 64 * word + lowest_one(left)
                own[case, 0] += weighted
                own[case, 1] += weight
                left &= left - np.uint64(1)


@helper
def _merit(covered: Array, wanted: Array, left: Array, chance: float, caution: float) -> float:
    """A rule's cautious share of right answers among the inputs that are left, or -1 if it has none."""
    decided, right = 0, 0
    for word in range(len(left)):
        own = covered[word] & left[word]
        decided += ones_in(own)
        right += ones_in(own & wanted[word])
    return (right + caution * chance) / (decided + caution) if right else -1.0


@helper
def _tidy(
    condition: Bytes, wanted: Array, left: Array, sample: Sample, chance: float, taste: Taste, covered: Array
) -> None:
    """Moves the end of one interval after another to its best place, or drops a test. It never adds one."""
    while True:
        _find_covered(condition, sample, covered)
        best = _merit(covered, wanted, left, chance, taste.caution)
        changed, best_low, best_high = -1, 0, 0
        for attribute in range(len(condition)):
            top = sample.firsts[attribute + 1] - sample.firsts[attribute] - 1
            low, high = int(condition[attribute, LOW]), int(condition[attribute, HIGH])
            # A move is a new level for the low end or, after those, for the high end.
            for move in range(2 * top + 2 if low > 0 or high < top else 0):
                if not sample.numbers[attribute]:
                    new_low, new_high, allowed = 0, top, move == 0
                elif move <= top:
                    new_low, new_high, allowed = move, high, low > 0 and move <= high
                else:
                    new_low, new_high, allowed = low, move - top - 1, high < top and move - top - 1 >= low
                if allowed:
                    condition[attribute, LOW], condition[attribute, HIGH] = new_low, new_high
                    _find_covered(condition, sample, covered)
                    drops = new_low == 0 < low or high < top == new_high
                    merit = _merit(covered, wanted, left, chance, taste.caution) + drops * taste.test_price
                    if merit > best:
                        best, changed, best_low, best_high = merit, attribute, new_low, new_high
            condition[attribute, LOW], condition[attribute, HIGH] = low, high
        if changed < 0:
            break
        condition[changed, LOW], condition[changed, HIGH] = best_low, best_high
    _find_covered(condition, sample, covered)


@kernel
def choose(
    conditions: Bytes,
    actions: Integers,
    covers: Array,
    wanted: Array,
    sample: Sample,
    taste: Taste,
    left: Array,
    merits: Floats,
    chosen: Integers,
) -> int:
    """Takes the best rule for the inputs that are left, again and again. Returns how many it took."""
    chance = 1 / len(wanted)
    for place in range(len(chosen)):
        best = 0
        for rule in range(len(covers)):
            if merits[rule] >= 0:
                merits[rule] = _merit(covers[rule], wanted[actions[rule]], left, chance, taste.caution)
            if merits[rule] > merits[best]:
                best = rule
        if len(covers) == 0 or merits[best] <= chance:
            return place
        if taste.tidies:
            _tidy(conditions[best], wanted[actions[best]], left, sample, chance, taste, covers[best])
        for word in range(len(left)):
            left[word] &= ~covers[best, word]
        chosen[place] = best
    return len(chosen)


@helper
def _commonest(inputs: Array, wanted: Array) -> tuple[int, int]:
    """The commonest answer to these inputs, and how many have it."""
    commonest, most = 0, 0
    for action in range(len(wanted)):
        count = 0
        for word in range(len(inputs)):
            count += ones_in(inputs[word] & wanted[action, word])
        if count > most:
            commonest, most = action, count
    return commonest, most


@helper
def _right(
    listed: Integers, without: int, covers: Array, actions: Integers, wanted: Array, left: Array
) -> int:
    """How many of the inputs that are `left` a list answers rightly. It takes out those that it decides."""
    right = 0
    for rule in listed:
        if rule != without:
            covered, own = covers[rule], wanted[actions[rule]]
            for word in range(len(left)):
                right += ones_in(left[word] & covered[word] & own[word])
                left[word] &= ~covered[word]
    return right + _commonest(left, wanted)[1]


@kernel
def prune(
    listed: Integers, prices: Floats, covers: Array, actions: Integers, wanted: Array, scratch: Array
) -> tuple[int, int, int]:
    """From the last rule to the first, drops each that adds no more right answers than its price.

    Inputs that no rule matches get their commonest answer. Returns the number of rules that stay, that
    answer, and the number of right answers. The first row of `scratch` holds all inputs.
    """
    count, everything, left = len(listed), scratch[0], scratch[1]
    right, place, dropped = 0, count, False
    while place >= 0:
        for word in range(len(left)):
            left[word] = everything[word]
        rule = listed[place] if place < count else -1
        without = _right(listed[:count], rule, covers, actions, wanted, left)
        if rule < 0:
            right = without
        elif right - without <= prices[rule]:
            right, count, dropped = without, count - 1, True
            for later in range(place, count):
                listed[later] = listed[later + 1]
        place -= 1
        if place < 0 and dropped:  # Later rules may have been needed only because of the dropped ones.
            place, dropped = count - 1, False
    for word in range(len(left)):
        left[word] = everything[word]
    _right(listed[:count], -1, covers, actions, wanted, left)
    return count, _commonest(left, wanted)[0], right
