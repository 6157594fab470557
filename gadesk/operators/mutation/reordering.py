"""Mutations of permutations. Each change has a pair of sites in one child."""

from typing import ClassVar

import numpy as np

from gadesk.core.arrays import Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.random import first_state, next_below, stream_from_state
from gadesk.encodings.permutation import Permutation
from gadesk.evaluation.task import Task
from gadesk.operators.mutation.base import ChildMutation

SWAP, REVERSE, MOVE = range(3)


@kernel
def _draw_pairs(key: int, children: Integers, length: int, sites: Integers) -> None:
    stream = stream_from_state(first_state(key))
    for index in range(len(children)):
        one = next_below(stream, length)
        other = (one + 1 + next_below(stream, length - 1)) % length
        sites[index, 0], sites[index, 1] = children[index] * length + one, children[index] * length + other


@kernel
def _reorder(genes: Genomes, sites: Integers, change: int) -> None:
    for index in range(len(sites)):
        one, other = sites[index, 0], sites[index, 1]
        direction = 1 if other > one else -1
        while (other - one) * direction > 0:
            partner = one + direction if change == MOVE else other
            genes[one], genes[partner] = genes[partner], genes[one]
            one = other if change == SWAP else one + direction
            other -= direction * (change == REVERSE)


class _Reordering(ChildMutation):
    encodings = (Permutation,)
    change: ClassVar[int]

    def moves(self, length: int) -> int:
        return length * (length - 1) // (1 if self.change == MOVE else 2)

    def sites_of(self, offspring: Genomes, moves: Integers) -> Integers:
        length = offspring.shape[1]
        gaps, places = np.divmod(moves, length)
        pairs = np.stack([places, (places + gaps + 1) % length], axis=1)
        return np.asarray(pairs + length * np.arange(len(moves))[:, None])

    def draw_sites(self, offspring: Genomes, children: Integers, key: int) -> Integers:
        sites = np.empty((len(children), 2), np.int64)
        _draw_pairs(key, children, offspring.shape[1], sites)
        return sites

    def apply(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None:
        _reorder(offspring.ravel(), sites, self.change)


class Swap(_Reordering):
    """Two genes change places. It suits layouts, where each gene's place matters."""

    kind = "swap"
    title = "Swap"
    order = 10
    change = SWAP


class Inversion(_Reordering):
    """A stretch of genes is reversed. In a tour that changes only two roads, and can undo a crossing."""

    kind = "inversion"
    title = "Inversion"
    order = 11
    change = REVERSE


class Insertion(_Reordering):
    """One gene is taken out and put back elsewhere. It suits schedules, and tours with one-way roads."""

    kind = "insertion"
    title = "Insertion"
    order = 12
    change = MOVE
