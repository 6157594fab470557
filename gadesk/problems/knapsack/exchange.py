"""Improvement of a choice of items under limits of any kind: at most, at least or exactly."""

from typing import NamedTuple, Protocol, cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.interruption import polled
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.lanes import dot
from gadesk.core.random import first_state, stream_from_state
from gadesk.core.threads import split
from gadesk.evaluation.task import Task
from gadesk.operators.improvement.base import Improvement
from gadesk.problems.knapsack.relaxation import shadow_prices
from gadesk.problems.knapsack.repack import choosing_seconds, pick_core
from gadesk.problems.knapsack.repair import fits, set_item

_MOST_BRANCHES = 6000
_PATIENCE = 2
_MOST_ROUNDS = 30


class Relaxed(NamedTuple):
    """Every limit as an upper one, with what its linear relaxation says of the items."""

    values: Floats
    weights: Floats
    limits: Floats
    scales: Floats
    """What makes the misses of different limits comparable."""
    prices: Floats
    profits: Floats
    """Each item's value less its weights at those prices: its reduced cost."""
    by_profit: Integers
    by_certainty: Integers
    """From the profit that is furthest from 0 to the nearest."""

    @classmethod
    def of(cls, values: Floats, weights: Floats, limits: Floats) -> "Relaxed":
        largest = np.abs(weights).max(axis=1)
        scales = 1 / np.where(largest > 1e-100, largest, 1)
        unit = max(float(np.abs(values).max()), 1e-100)
        prices = shadow_prices(values / unit, weights * scales[:, None], limits * scales) * scales * unit
        profits = values - (prices[:, None] * weights).sum(axis=0)
        orders = np.argsort(-profits, kind="stable"), np.argsort(-np.abs(profits), kind="stable")
        return cls(values, weights, limits, scales, prices, profits, *orders)


class _Chooses(Protocol):
    @property
    def relaxed(self) -> Relaxed: ...


@helper
def _relief(relaxed: Relaxed, packed: Genomes, room: Floats, item: int) -> float:
    """How much less the limits are missed by if an item changes sides."""
    relief = 0.0
    for limit in range(len(room)):
        after = room[limit] - (1 - 2 * int(packed[item])) * relaxed.weights[limit, item]
        relief += (min(after, 0.0) - min(room[limit], 0.0)) * relaxed.scales[limit]
    return relief


@kernel
def _approach(relaxed: Relaxed, packed: Genomes, room: Floats) -> None:
    """Changes single items: those that the relaxation would, then the least certain, then any that gain."""
    count = len(packed)
    for sweep in range(3):
        for place in range(count):
            item = relaxed.by_certainty[count - 1 - place if sweep == 1 else place]
            way = 1 - 2 * int(packed[item])
            relief = _relief(relaxed, packed, room, item)
            if sweep == 2:
                helps = relief >= 0 and way * relaxed.values[item] > 0
            else:
                helps = relief > 0 and (sweep == 1 or way * relaxed.profits[item] > 0)
            if helps:
                set_item(packed, room, relaxed.weights, item, 1 - int(packed[item]))


@kernel
def _solve(
    relaxed: Relaxed, packed: Genomes, room: Floats, scratch: Integers, ahead: Floats
) -> tuple[bool, int]:
    """Branch and bound over the free items, with a Lagrangian bound. Returns if it gained, and its branches.

    `scratch` has rows for the free items, their best states and how many states each has tried. From each
    depth on, `ahead` holds the least that can be added to each limit and, last, the most profit.
    """
    free = scratch[0]
    best_choice = scratch[1]
    tried = scratch[2]
    count = len(ahead) - 1
    limits = len(room)
    weights = relaxed.weights
    was_feasible = fits(room, weights, 0, 0)
    had = 0.0
    for column in range(limits + 1):
        ahead[count, column] = 0
    for index in range(count - 1, -1, -1):
        item = free[index]
        best_choice[index] = packed[item]
        had += relaxed.values[item] * packed[item]
        set_item(packed, room, weights, item, 0)
        for limit in range(limits):
            ahead[index, limit] = ahead[index + 1, limit] + min(weights[limit, item], 0.0)
        ahead[index, limits] = ahead[index + 1, limits] + max(relaxed.profits[item], 0.0)
    best = had + 1e-12 * abs(had) if was_feasible else -np.inf
    gained = False
    value = 0.0
    depth = 0
    branches = 0
    tried[0] = 0
    while depth >= 0 and branches < _MOST_BRANCHES:
        item = free[depth]
        tried[depth] += 1
        state = 0 if tried[depth] > 2 else int((relaxed.profits[item] > 0) == (tried[depth] == 1))
        value += (state - int(packed[item])) * relaxed.values[item]
        set_item(packed, room, weights, item, state)
        if tried[depth] > 2:
            depth -= 1
            continue
        branches += 1
        bound = value + ahead[depth + 1, limits]
        possible = True
        for limit in range(limits):
            bound += relaxed.prices[limit] * room[limit]
            possible &= room[limit] >= ahead[depth + 1, limit]
        if possible and bound > best and depth + 1 < count:
            depth += 1
            tried[depth] = 0
        elif possible and depth + 1 == count and value > best:
            best = value + 1e-12 * abs(value)
            gained = True
            for index in range(count):
                best_choice[index] = packed[free[index]]
    for index in range(count):
        set_item(packed, room, weights, free[index], best_choice[index])
    return gained, branches


@helper
def _exchange(
    relaxed: Relaxed,
    key: int,
    packed: Genomes,
    room: Floats,
    scratch: Integers,
    ahead: Floats,
    flag: bytearray,
) -> int:
    stream = stream_from_state(first_state(key))
    for limit in range(len(room)):
        room[limit] = relaxed.limits[limit] - dot(relaxed.weights[limit], packed)
    _approach(relaxed, packed, room)
    free = scratch[0]
    places = scratch[3]
    failures = 0
    trials = 0
    for _ in range(_MOST_ROUNDS):
        count = pick_core(relaxed.by_profit, len(packed), packed, stream, places)
        # The places are in order of profit, so the most certain item that is left is at one of the ends.
        low = 0
        high = count - 1
        for index in range(count):
            first = relaxed.by_profit[places[low]]
            last = relaxed.by_profit[places[high]]
            if relaxed.profits[first] >= -relaxed.profits[last]:
                free[index] = first
                low += 1
            else:
                free[index] = last
                high -= 1
        gained = False
        if count:
            gained, branches = _solve(relaxed, packed, room, scratch, ahead[: count + 1])
            trials += branches
        failures = 0 if gained else failures + 1
        if failures == _PATIENCE or flag[0]:
            break
    return trials


@kernel
def _exchange_all(
    relaxed: Relaxed,
    key: int,
    offspring: Genomes,
    first: int,
    room: Floats,
    scratch: Integers,
    ahead: Floats,
    flag: bytearray,
) -> int:
    trials = 0
    for child in range(len(offspring)):
        if not flag[0]:
            own = key ^ ((first + child) << 8)
            trials += _exchange(relaxed, own, offspring[child], room, scratch, ahead, flag)
    return trials


class Exchange(Improvement):
    """Items are added or taken out one at a time while that brings the totals nearer to their limits. Then
    the best choice among a few doubtful items is found by branch and bound, and so on while that helps.

    Unlike repair, it also suits limits that ask for at least or exactly some total.
    """

    kind = "exchange"
    title = "Exchange items"
    order = 52

    items: int = Field(24, ge=2, le=200, title="Items at a time")
    """The number of items among which each round chooses."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        return hasattr(type(task), "relaxed")

    def improve(self, offspring: Genomes, task: Task, key: int) -> int:
        relaxed = cast(_Chooses, task).relaxed
        limits = len(relaxed.limits)

        def exchange(rows: slice) -> int:
            room, ahead = np.empty(limits), np.empty((self.items + 1, limits + 1))
            scratch = np.empty((4, self.items), np.int64)
            with polled() as flag:
                return _exchange_all(relaxed, key, offspring[rows], rows.start, room, scratch, ahead, flag)

        return sum(split(exchange, len(offspring), choosing_seconds(offspring, self.items, limits)))

    def found(self, genomes: Genomes, task: Task, key: int) -> int:
        genomes[-1] = cast(_Chooses, task).relaxed.profits > 0  # The relaxation's own answer, rounded.
        return self.improve(genomes, task, key)
