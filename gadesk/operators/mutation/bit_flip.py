"""Mutation of bit strings."""

from functools import partial

from gadesk.core import threads
from gadesk.core.arrays import Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.random import fill_occurrences, room_for_occurrences
from gadesk.encodings.binary import Binary
from gadesk.evaluation.task import Task
from gadesk.operators.mutation.base import GeneMutation


@kernel
def _flip(bits: Genomes, sites: Integers) -> None:
    for site in sites:
        bits[site] ^= 1


@kernel
def _mutate(bits: Genomes, rate: float, key: int, sites: Integers) -> int:
    count = fill_occurrences(key, len(bits), rate, sites)
    _flip(bits, sites[:count])
    return count


class BitFlip(GeneMutation):
    """Each bit has a small chance of turning from 0 to 1 or from 1 to 0.

    It brings back values that the whole population has lost, which crossover cannot do.
    """

    kind = "bit_flip"
    title = "Bit flip"
    order = 1
    encodings = (Binary,)
    outcomes = 1

    def mutate(self, offspring: Genomes, task: Task, key: int) -> Integers:
        rate = self.rate
        if rate * offspring.size >= threads.LEAST_DRAWS:
            return super().mutate(offspring, task, key)
        # For few flips, going back to Python after drawing them takes longer than making them.
        sites = room_for_occurrences(offspring.size, rate)
        return sites[: _mutate(offspring.ravel(), rate, key, sites)]

    def apply(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None:
        if len(sites) < threads.LEAST_DRAWS:
            _flip(offspring.ravel(), sites)
        else:
            threads.split_arrays(partial(_flip, offspring.ravel()), (sites,), 3e-9 * len(sites))
