"""The exploring trials of XCS, after Butz and Wilson's algorithmic description."""

import numpy as np

from gadesk.core.arrays import Array, Bytes, Floats, Integers
from gadesk.core.interruption import polled
from gadesk.core.jit import helper, kernel
from gadesk.core.random import Stream, first_state, next_below, next_uniform, stream_from_state
from gadesk.encodings.rules.language import (
    ACTION,
    COPIES,
    ERROR,
    FITNESS,
    HIGH,
    LOW,
    PAYOFF,
    PREDICTION,
    Language,
    Rules,
)
from gadesk.evaluation.classifying import Cases
from gadesk.methods.xcs.discovery import breed, cover, host_of, is_due
from gadesk.methods.xcs.pool import (
    BORN,
    COUNTS,
    COVERED,
    DELETED,
    EXPERIENCE,
    FIGURES,
    GUESSED,
    NURSERY,
    SET_SIZE,
    SUBSUMED,
    TIME,
    TRIALS,
    Parameters,
    Pool,
    enter,
    find_matching,
    includes,
    is_trusted,
    register,
    vacate,
)

ACCURACY_DROP, ACCURACY_POWER = 0.1, 5
"""Past the tolerated error, accuracy drops to this share, and falls on with this power of the error."""
WEAK_SHARE = 0.1
"""A rule is weak if each of its copies has less than this share of the mean fitness."""


@helper
def _update(figures: Floats, acting: Integers, payoff: float, given: Parameters, accuracies: Floats) -> None:
    copies = 0.0
    for rule in acting:
        copies += figures[COPIES, rule]
    total = 0.0
    for rule in acting:
        figures[EXPERIENCE, rule] += 1
        rate = max(given.learning_rate, 1 / figures[EXPERIENCE, rule])  # A young rule keeps plain means.
        figures[PREDICTION, rule] += rate * (payoff - figures[PREDICTION, rule])
        figures[ERROR, rule] += rate * (abs(payoff - figures[PREDICTION, rule]) - figures[ERROR, rule])
        figures[SET_SIZE, rule] += rate * (copies - figures[SET_SIZE, rule])
        accuracy = 1.0
        if figures[ERROR, rule] >= given.tolerance:
            accuracy = ACCURACY_DROP
            closeness = given.tolerance / figures[ERROR, rule]
            for _ in range(ACCURACY_POWER):
                accuracy *= closeness
        accuracies[rule] = accuracy * figures[COPIES, rule]
        total += accuracies[rule]
    for rule in acting:
        figures[FITNESS, rule] += given.learning_rate * (accuracies[rule] / total - figures[FITNESS, rule])


@helper
def _subsume_set(pool: Pool, acting: Integers, given: Parameters) -> int:
    """The most general trusted rule absorbs all that it includes. Returns how many rules are left."""
    leader, widest = -1, 0.0
    for rule in acting:
        if is_trusted(pool.figures, rule, given):
            width = 0.0
            for attribute in range(len(pool.tops)):
                ends = pool.conditions[rule, attribute]
                width += (1.0 + ends[HIGH] - ends[LOW]) / (1.0 + pool.tops[attribute])
            if width > widest:
                leader, widest = rule, width
    left = 0
    for rule in acting:
        if leader >= 0 and rule != leader and includes(pool, leader, rule):
            pool.figures[COPIES, leader] += pool.figures[COPIES, rule]
            pool.counts[SUBSUMED] += pool.figures[COPIES, rule]
            vacate(pool, rule)
        else:
            acting[left] = rule
            left += 1
    return left


@helper
def _delete(pool: Pool, copies: int, given: Parameters, wheel: Floats, stream: Stream) -> None:
    """Rules in crowded action sets go first, and above all those that have proved weak.

    One wheel serves the few deletions of a trial.
    """
    figures = pool.figures
    used = len(pool.living)
    while pool.living[used - 1] == 0:
        used -= 1
    used = min(64 * used, len(pool.conditions) - NURSERY)
    fitness, own_copies, experience, sizes = (
        figures[FITNESS], figures[COPIES], figures[EXPERIENCE], figures[SET_SIZE]
    )  # fmt: skip
    mean = 0.0
    for rule in range(used):
        mean += fitness[rule]
    mean /= copies
    for rule in range(used):
        usual = mean * own_copies[rule]
        is_weak = (experience[rule] > given.experience) & (fitness[rule] < WEAK_SHARE * usual)
        wheel[rule] = sizes[rule] * own_copies[rule] * (usual / (fitness[rule] + 1e-100) if is_weak else 1.0)
    total = 0.0
    for rule in range(used):
        total += wheel[rule]
        wheel[rule] = total
    for _ in range(copies - given.population):
        point = next_uniform(stream) * total
        low, high = 0, used - 1
        while low < high:
            middle = (low + high) >> 1
            if wheel[middle] > point:
                high = middle
            else:
                low = middle + 1
        if own_copies[low] == 0:  # It has just gone, so the wheel is out of date.
            return
        pool.counts[DELETED] += 1
        own_copies[low] -= 1
        if own_copies[low] == 0:
            vacate(pool, low)


@kernel
def _learn(
    pool: Pool,
    size: int,
    inputs: Bytes,
    answers: Integers,
    given: Parameters,
    key: int,
    bits: Array,
    sets: Integers,
    votes: Floats,
    scratch: Floats,
    flag: bytearray,
) -> None:
    stream = stream_from_state(first_state(key))
    figures, counts, matching, actions = pool.figures, pool.counts, sets[0], len(votes)
    first_copies = 0.0
    for rule in range(size):
        register(pool, rule)
        first_copies += figures[COPIES, rule]
    for trial in range(len(inputs)):
        if flag[0]:
            return
        counts[TIME] += 1
        levels = inputs[trial]
        matched = find_matching(pool, levels, bits, matching)
        for action in range(actions):
            votes[action, 0] = votes[action, 1] = 0.0
        for rule in matching[:matched]:
            weight = figures[FITNESS, rule] + 1e-100
            votes[int(figures[ACTION, rule]), 0] += weight * figures[PREDICTION, rule]
            votes[int(figures[ACTION, rule]), 1] += weight
        favourite, highest = -1, -1.0
        for action in range(actions):
            if votes[action, 1] == 0:
                matching[matched] = cover(pool, levels, action, given.generality, stream)
                matched += 1
            elif votes[action, 0] / votes[action, 1] > highest:
                favourite, highest = action, votes[action, 0] / votes[action, 1]
        counts[GUESSED] += favourite == answers[trial]

        action, count = next_below(stream, actions), 0
        for rule in matching[:matched]:
            sets[1, count] = rule
            count += figures[ACTION, rule] == action
        _update(figures, sets[1, :count], PAYOFF if action == answers[trial] else 0.0, given, scratch)
        if given.subsumes_sets:
            count = _subsume_set(pool, sets[1, :count], given)
        if is_due(figures, sets[1, :count], counts[TIME], given.breeding_interval):
            parents = breed(pool, sets[1, :count], levels, actions, given, stream)
            for child in range(len(pool.conditions) - NURSERY, len(pool.conditions)):
                host = host_of(pool, child, parents, matching[:matched], given)
                if host >= 0:
                    figures[COPIES, host] += 1
                else:
                    matching[matched] = enter(pool, child)
                    matched += 1
        entered = first_copies + counts[COVERED] + counts[BORN]
        while entered - counts[DELETED] > given.population:
            _delete(pool, int(entered - counts[DELETED]), given, scratch, stream)


def after_trials(
    rules: Rules, time: float, cases: Cases, language: Language, given: Parameters, key: int
) -> tuple[Rules, Floats]:
    """The population after a trial on each case, and the counts."""
    # A trial may cover every action and add two children before anything is deleted.
    slots = max(given.population, int(rules.figures[COPIES].sum())) + len(language.actions) + 2 + NURSERY
    words = (slots + 63) // 64
    pool = Pool(
        np.zeros((slots, len(language.attributes), 2), np.uint8),
        np.zeros((FIGURES, slots)),
        np.zeros((language.firsts[-1], words), np.uint64),
        np.zeros(words, np.uint64),
        language.firsts,
        language.tops,
        language.numbers,
        np.zeros(COUNTS),
    )
    pool.conditions[: rules.size] = rules.conditions
    pool.figures[:, : rules.size] = rules.figures
    pool.counts[[TIME, TRIALS]] = time, len(cases.answers)
    sets, votes = np.empty((2, slots + 1), np.int64), np.empty((len(language.actions), 2))
    with polled() as flag:
        _learn(pool, rules.size, *cases, given, key, pool.living.copy(), sets, votes, np.empty(slots), flag)
    living = np.flatnonzero(pool.figures[COPIES, :-NURSERY])
    return Rules(pool.conditions, pool.figures).take(living), pool.counts
