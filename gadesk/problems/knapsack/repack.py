"""Improvement of knapsacks, by solving the part where the choice is hard."""

from typing import Any, cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.interruption import polled
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.lanes import dot
from gadesk.core.random import first_state, next_below, next_uniform, stream_from_state
from gadesk.core.threads import split
from gadesk.evaluation.task import Task
from gadesk.problems.knapsack.repair import Packing, Packs, Repair, fits, set_item

_MOST_BRANCHES = 2000
_PATIENCE = 2
_MOST_ROUNDS = 30


@helper
def _bound(packing: Packing, free: Integers, first: int, room: Floats) -> float:
    """What the items from `first` on could add if one could be cut (Dantzig), with all limits pooled."""
    pooled = 0.0
    value = 0.0
    for limit in range(len(room)):
        pooled += packing.prices[limit] * room[limit]
    for item in free[first:]:
        if packing.bulk[item] > pooled:
            return float(value + packing.values[item] * pooled / packing.bulk[item])
        pooled -= packing.bulk[item]
        value += packing.values[item]
    return value


@kernel
def _solve(
    packing: Packing, packed: Genomes, room: Floats, free: Integers, best_choice: Integers
) -> tuple[bool, int]:
    """Branch and bound over the free items. Returns whether it gained, and the branches that it weighed."""
    values = packing.values
    weights = packing.weights
    had = 0.0
    for index in range(len(free)):
        best_choice[index] = packed[free[index]]
        had += values[free[index]] * packed[free[index]]
        set_item(packed, room, weights, free[index], 0)
    best = had * (1 + 1e-12)
    value = 0.0
    depth = 0
    branches = 0
    while depth >= 0 and branches < _MOST_BRANCHES:
        branches += 1
        if depth < len(free) and value + _bound(packing, free, depth, room) > best + packing.grain:
            if fits(room, weights, free[depth], 1):
                set_item(packed, room, weights, free[depth], 1)
                value += values[free[depth]]
            depth += 1
            if value > best:
                best = value
                for index in range(len(free)):
                    best_choice[index] = packed[free[index]]
            continue
        depth -= 1
        while depth >= 0 and not packed[free[depth]]:
            depth -= 1
        if depth >= 0:
            set_item(packed, room, weights, free[depth], 0)
            value -= values[free[depth]]
            depth += 1
    for index in range(len(free)):
        set_item(packed, room, weights, free[index], best_choice[index])
    return best > had * (1 + 1e-12), branches


@helper
def pick_core(order: Integers, among: int, packed: Genomes, stream: Any, places: Integers) -> int:
    """Some of the best items that are left out and of the worst that are packed, from the first `among`.

    Their places in the order go into `places`, rising. Returns how many there are.
    """
    count = 0
    share = 1 / (1 << next_below(stream, 4))
    for state in range(2):
        wanted = count + len(places) // 2
        for step in range(among):
            place = among - 1 - step if state else step
            if packed[order[place]] == state and next_uniform(stream) < share:
                index = count
                count += 1
                while index and places[index - 1] > place:
                    places[index] = places[index - 1]
                    index -= 1
                places[index] = place
                if count == wanted:
                    break
    return count


@helper
def _repack(
    packing: Packing, key: int, packed: Genomes, room: Floats, scratch: Integers, flag: bytearray
) -> int:
    stream = stream_from_state(first_state(key))
    order = packing.by_efficiency
    for limit in range(len(room)):
        room[limit] = packing.limits[limit] - dot(packing.weights[limit], packed)
    places = scratch[0]
    free = scratch[1]
    failures = 0
    trials = 0
    for _ in range(_MOST_ROUNDS):
        count = pick_core(order, packing.worthwhile, packed, stream, places)
        for index in range(count):
            free[index] = order[places[index]]
        gained, branches = _solve(packing, packed, room, free[:count], scratch[2])
        failures = 0 if gained else failures + 1
        trials += branches
        if failures == _PATIENCE or flag[0]:
            break
    return trials


@kernel
def _repack_all(
    packing: Packing,
    key: int,
    offspring: Genomes,
    first: int,
    room: Floats,
    scratch: Integers,
    flag: bytearray,
) -> int:
    trials = 0
    for child in range(len(offspring)):
        if not flag[0]:
            trials += _repack(packing, key ^ ((first + child) << 8), offspring[child], room, scratch, flag)
    return trials


def choosing_seconds(offspring: Genomes, items: int, limits: int) -> float:
    """Roughly how long it takes to choose among a few items for each child."""
    return limits * (1e-9 * offspring.size + 2e-7 * items * len(offspring))


class Repack(Repair):
    """After repair, a few of the packed items with the least value for their weight are taken out, and put
    with a few of the best that were left out. The best choice among those is packed, and so on while that
    helps."""

    kind = "repack"
    title = "Repair and repack"
    order = 51

    items: int = Field(24, ge=2, le=200, title="Items at a time")
    """The number of items among which each round chooses."""

    def improve(self, offspring: Genomes, task: Task, key: int) -> int:
        packing = cast(Packs, task).packing
        limits = len(packing.limits)

        def repack(rows: slice) -> int:
            self._repair(offspring[rows], packing)
            room, scratch = np.empty(limits), np.empty((3, self.items), np.int64)
            with polled() as flag:
                return _repack_all(packing, key, offspring[rows], rows.start, room, scratch, flag)

        return sum(split(repack, len(offspring), choosing_seconds(offspring, self.items, limits)))

    def found(self, genomes: Genomes, task: Task, key: int) -> int:
        genomes[-1] = 0  # Filled by efficiency alone, it is the answer that no run should fall behind.
        return self.improve(genomes, task, key)
