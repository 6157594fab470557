"""Repair of overfull knapsacks."""

from typing import NamedTuple, Protocol, cast

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.jit import summing_kernel
from gadesk.core.problem import Problem
from gadesk.operators.improvement.base import Improvement


class Packing(NamedTuple):
    weights: Floats
    limit: float
    by_efficiency: Integers
    """The items worth packing, from the most value per weight to the least, then those that are not."""
    worthwhile: int
    lightest_left: Floats
    """For each place in that order, the least weight from there on."""


class Packs(Protocol):
    @property
    def packing(self) -> Packing: ...


@summing_kernel
def _repair(
    offspring: Genomes,
    fill: bool,
    weights: Floats,
    limit: float,
    by_efficiency: Integers,
    worthwhile: int,
    lightest_left: Floats,
) -> None:
    for child in range(len(offspring)):
        packed = offspring[child]
        load = 0.0
        for item in range(len(weights)):
            load += weights[item] * packed[item]
        place = len(weights) - 1
        while load > limit and place >= 0:
            item = by_efficiency[place]
            load -= weights[item] * packed[item]
            packed[item] = 0
            place -= 1
        for place in range(worthwhile if fill else 0):
            if load + lightest_left[place] > limit:
                break
            item = by_efficiency[place]
            if not packed[item] and load + weights[item] <= limit:
                packed[item] = 1
                load += weights[item]


class Repair(Improvement):
    """An overfull knapsack loses the items with the least value for their weight until it fits.

    Every child is then feasible, so no effort goes into solutions that could never be the answer.
    """

    kind = "repair"
    title = "Repair"

    fill: bool = True
    """Also fill the room that is left, with the items of most value for their weight."""

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        return hasattr(type(problem), "packing")

    def improve(self, offspring: Genomes, problem: Problem, key: int) -> None:
        _repair(offspring, self.fill, *cast(Packs, problem).packing)
