"""Mutation of bit strings."""

from functools import partial

from gadesk.core import threads
from gadesk.core.arrays import Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.encodings.binary import Binary
from gadesk.evaluation.task import Task
from gadesk.operators.mutation.base import GeneMutation


@kernel
def _flip(bits: Genomes, sites: Integers) -> None:
    for site in sites:
        bits[site] ^= 1


class BitFlip(GeneMutation):
    """Each bit has a small chance of turning from 0 to 1 or from 1 to 0.

    It brings back values that the whole population has lost, which crossover cannot do.
    """

    kind = "bit_flip"
    title = "Bit flip"
    order = 1
    encodings = (Binary,)
    outcomes = 1

    def apply(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None:
        if len(sites) < threads.LEAST_DRAWS:
            _flip(offspring.ravel(), sites)
        else:
            threads.split_arrays(partial(_flip, offspring.ravel()), (sites,), 3e-9 * len(sites))
