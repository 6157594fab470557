"""Crossovers whose children are permutations again. Their choices are a stretch's start and end."""

from typing import ClassVar

import numpy as np

from gadesk.core.arrays import Array, Genomes, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.memory import copy
from gadesk.encodings.permutation import Permutation
from gadesk.evaluation.task import Task
from gadesk.operators.crossover.base import BOTH, OWN, Crossover
from gadesk.operators.crossover.points import draw_cuts, within

# Unsigned indices spare each access numba's test for a negative one.
_index = np.uint32


@helper
def _leftovers(
    own: Genomes, other: Genomes, start: int, end: int, first: int, free: Array, left: Array
) -> None:
    """Lists the genes outside `own[start:end]` in the order of `other`, read round from place `first`."""
    for gene in range(len(free)):
        free[gene] = 1
    for place in range(start, end):
        free[_index(own[_index(place)])] = 0
    count = 0
    for part in (other[first:], other[:first]):
        for place in range(len(part)):
            left[_index(count)] = part[place]
            count += free[_index(part[place])]


@kernel
def _keep_order(
    offspring: Genomes, pairs: Integers, cuts: Integers, keeps_head: bool, scratch: Array
) -> None:
    length = offspring.shape[1]
    for index in range(len(pairs)):
        start, end = (0, cuts[index, 0]) if keeps_head else (cuts[index, 0], cuts[index, 1])
        row = 2 * pairs[index]
        first = 0 if keeps_head else end
        for side in range(2):
            _leftovers(
                offspring[row + side], offspring[row + 1 - side], start, end, first, scratch[2], scratch[side]
            )
        for side in range(2):
            copy(scratch[side], offspring[row + side][end:])
            copy(scratch[side][length - end :], offspring[row + side][:start])


@kernel
def _map_partly(offspring: Genomes, pairs: Integers, cuts: Integers, scratch: Array) -> None:
    places = scratch[2]
    for index in range(len(pairs)):
        row = 2 * pairs[index]
        copy(offspring[row], scratch[0])
        copy(offspring[row + 1], scratch[1])
        for side in range(2):
            child = offspring[row + side]
            other = scratch[1 - side]
            for place in range(len(child)):
                places[child[place]] = place
            for place in range(cuts[index, 0], cuts[index, 1]):
                wanted, displaced = other[place], child[place]
                child[places[wanted]] = displaced
                places[displaced] = places[wanted]
                child[place] = wanted
                places[wanted] = place


@kernel
def _alternate_cycles(offspring: Genomes, pairs: Integers, scratch: Array) -> None:
    places = scratch[0]
    for index in range(len(pairs)):
        first, second = offspring[2 * pairs[index]], offspring[2 * pairs[index] + 1]
        for place in range(len(first)):
            places[first[place]] = place
        exchanges = False
        for start in range(len(first)):
            if places[first[start]] < 0 or first[start] == second[start]:
                continue
            place = start
            while place >= 0:
                own, other = first[place], second[place]
                if exchanges:
                    first[place] = other
                    second[place] = own
                places[own] = -1
                place = places[other]
            exchanges = not exchanges


def _scratch(offspring: Genomes) -> Array:
    return np.empty((3, offspring.shape[1] + 1), offspring.dtype)


class Order(Crossover):
    """A child keeps a stretch of one parent. The other genes follow in the order in which the second parent
    has them after that stretch.

    It keeps who comes after whom, which is what matters in a tour.
    """

    kind = "order"
    title = "Order (OX)"
    order = 10
    keeps_stretch: ClassVar[bool] = True
    encodings = (Permutation,)
    seconds_a_byte = 3e-10

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        return draw_cuts(key, len(pairs), offspring.shape[1], both_ends=True)

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> None:
        _keep_order(offspring, pairs, choices, False, _scratch(offspring))

    def exchanged(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        return within(np.array([choice, choice]), parents.shape[1]) ^ self.keeps_stretch

    def origins(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        return np.asarray(OWN ^ self.exchanged(parents, children, choice))


class OnePointOrder(Order):
    """A child copies one parent up to a cut. The genes that it lacks follow in the other parent's order."""

    kind = "one_point"
    title = "One point"
    order = 1
    keeps_stretch = False

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        return draw_cuts(key, len(pairs), offspring.shape[1], both_ends=False)

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> None:
        _keep_order(offspring, pairs, choices, True, _scratch(offspring))


class PartiallyMapped(Order):
    """The parents exchange a stretch. A gene that would then occur twice is traded for the one it displaced.

    Most genes stay in their places, which suits layouts and assignments.
    """

    kind = "pmx"
    title = "Partially mapped (PMX)"
    order = 11
    keeps_stretch = False

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> None:
        _map_partly(offspring, pairs, choices, _scratch(offspring))

    def origins(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        traded = (parents != children) & ~self.exchanged(parents, children, choice)
        return np.where(traded, BOTH, super().origins(parents, children, choice))


class Cycle(Crossover):
    """The places where the parents differ fall into groups that hold the same genes in both. The children
    take these groups from each parent in turn.

    Every gene stays in the place that it had in one of the parents.
    """

    kind = "cycle"
    title = "Cycle (CX)"
    order = 12
    encodings = (Permutation,)
    seconds_a_byte = 5e-10

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        return np.empty((len(pairs), 0))

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> None:
        _alternate_cycles(offspring, pairs, _scratch(offspring))
