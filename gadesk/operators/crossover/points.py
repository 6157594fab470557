"""Crossovers that exchange one stretch of genes. Their choices are its start and end."""

from typing import ClassVar

import numpy as np

from gadesk.core import threads
from gadesk.core.arrays import INTEGER, Array, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.memory import swap
from gadesk.core.random import fill_occurrences, first_state, next_below, stream_from_state
from gadesk.evaluation.task import Task
from gadesk.operators.crossover.base import FREE_GENES, Crossed, Crossover


@kernel
def _draw_cuts(key: int, length: int, both_ends: bool, cuts: Integers) -> None:
    stream = stream_from_state(first_state(key))
    for pair in range(len(cuts)):
        start, end = 1 + next_below(stream, length - 1), length
        if both_ends and length > 2:
            end = 1 + next_below(stream, length - 2)
            end += end >= start
        cuts[pair, 0], cuts[pair, 1] = min(start, end), max(start, end)


def draw_cuts(key: int, count: int, length: int, *, both_ends: bool) -> Integers:
    """Stretches that start at a cut between two genes, and end at another cut or with the genome."""
    cuts = np.empty((count, 2), INTEGER)
    _draw_cuts(key, length, both_ends, cuts)
    return cuts


def within(stretches: Integers, length: int) -> Array:
    """A row of flags for each start and end."""
    genes = np.arange(length)
    return np.asarray((stretches[:, :1] <= genes) & (genes < stretches[:, 1:]))


@kernel
def _exchange(offspring: Genomes, pairs: Integers, cuts: Integers) -> None:
    for index in range(len(pairs)):
        row = 2 * pairs[index]
        start = cuts[index, 0]
        end = cuts[index, 1]
        swap(offspring[row][start:end], offspring[row + 1][start:end])


@kernel
def _cross(
    offspring: Genomes, rate: float, both_ends: bool, key: int, pairs: Integers, cuts: Integers
) -> int:
    count = fill_occurrences(key, len(pairs), rate, pairs)
    _draw_cuts(key + 1, offspring.shape[1], both_ends, cuts[:count])
    _exchange(offspring, pairs[:count], cuts)
    return count


class OnePoint(Crossover):
    """The parents are cut at one random place and exchange their tails.

    Genes that lie close together tend to stay together, which suits encodings where neighbours are related.
    """

    kind = "one_point"
    title = "One point"
    order = 1
    encodings = FREE_GENES
    seconds_a_byte = 4e-11
    both_ends: ClassVar[bool] = False

    def cross(self, offspring: Genomes, task: Task, key: int) -> Crossed:
        if self.seconds_a_byte * offspring.nbytes >= threads.LEAST_SECONDS:
            return super().cross(offspring, task, key)
        # In a small population, going back to Python between the steps takes longer than they do.
        most = len(offspring) // 2
        pairs, cuts = np.empty(most, INTEGER), np.empty((most, 2), INTEGER)
        count = _cross(offspring, self.rate, self.both_ends, key, pairs, cuts)
        return Crossed(pairs[:count], cuts[:count])

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        return draw_cuts(key, len(pairs), offspring.shape[1], both_ends=self.both_ends)

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> None:
        _exchange(offspring, pairs, choices)

    def exchanged(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        return within(np.array([choice, choice]), parents.shape[1])


class TwoPoint(OnePoint):
    """The parents are cut at two random places and exchange the part between them.

    Unlike a single cut, it can keep the two ends of a genome together.
    """

    kind = "two_point"
    title = "Two points"
    order = 2
    both_ends = True
