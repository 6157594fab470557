"""Repair of overfull knapsacks."""

from typing import NamedTuple, Protocol, cast

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.lanes import dot
from gadesk.core.threads import split
from gadesk.evaluation.task import Task
from gadesk.operators.improvement.base import Improvement


class Packing(NamedTuple):
    weights: Floats
    """A row for each limit."""
    limits: Floats
    by_efficiency: Integers
    """The items worth packing, from the most value per weight to the least, then those that are not."""
    worthwhile: int
    lightest_left: Floats
    """For each place in that order, the least weight of the first row from there on."""
    values: Floats
    prices: Floats
    """What a unit of each limit is worth."""
    bulk: Floats
    """Each item's weights at those prices."""
    grain: float
    """A gain must be larger than this: nearly 1 if all values are whole."""
    losses: Integers
    """The items of negative value."""


class Packs(Protocol):
    @property
    def only_fills(self) -> bool: ...

    @property
    def packing(self) -> Packing: ...


def loads_of(weights: Floats, packed: Genomes) -> Floats:
    return np.asarray((weights * packed).sum(axis=1))


@helper
def fits(room: Floats, weights: Floats, item: int, taking: int) -> bool:
    within = True
    for limit in range(len(room)):
        within &= room[limit] >= taking * weights[limit, item]
    return within


@helper
def set_item(packed: Genomes, room: Floats, weights: Floats, item: int, state: int) -> None:
    for limit in range(len(room)):
        room[limit] -= (state - int(packed[item])) * weights[limit, item]
    packed[item] = state


@kernel
def _repair(offspring: Genomes, fill: bool, packing: Packing, room: Floats) -> None:
    weights, limits, by_efficiency, worthwhile, lightest_left = packing[:5]
    for child in range(len(offspring)):
        packed = offspring[child]
        for limit in range(len(limits)):
            room[limit] = limits[limit] - dot(weights[limit], packed)
        for place in range(len(packed) - 1, -1, -1):
            if packed[by_efficiency[place]]:
                if fits(room, weights, 0, 0):
                    break
                set_item(packed, room, weights, by_efficiency[place], 0)
        if not fill:
            continue
        for place in range(worthwhile):
            if lightest_left[place] > room[0]:
                break
            if not packed[by_efficiency[place]] and fits(room, weights, by_efficiency[place], 1):
                set_item(packed, room, weights, by_efficiency[place], 1)


class Repair(Improvement):
    """An overfull knapsack loses the items with the least value for their weight until it fits.

    Every child is then feasible, so no effort goes into solutions that could never be the answer.
    """

    kind = "repair"
    title = "Repair"

    fill: bool = True
    """Also fill the room that is left, with the items of most value for their weight."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        return hasattr(type(task), "packing") and cast(Packs, task).only_fills

    def improve(self, offspring: Genomes, task: Task, key: int) -> int:
        packing = cast(Packs, task).packing
        split(
            lambda rows: self._repair(offspring[rows], packing),
            len(offspring),
            offspring.size * (2e-9 + 2e-10 * len(packing.limits)),
        )
        return 0

    def _repair(self, offspring: Genomes, packing: Packing) -> None:
        offspring[:, packing.losses] = 0
        _repair(offspring, self.fill, packing, packing.limits.copy())
