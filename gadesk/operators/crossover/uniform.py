"""Crossover gene by gene. Its choices are a mask, eight genes a byte."""

import numpy as np

from gadesk.core.arrays import Array, Bytes, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.random import coins
from gadesk.evaluation.task import Task
from gadesk.operators.crossover.base import FREE_GENES, Crossover


@kernel
def _exchange_masked(offspring: Genomes, pairs: Integers, masks: Bytes) -> None:
    for index in range(len(pairs)):
        first = offspring[2 * pairs[index]]
        second = offspring[2 * pairs[index] + 1]
        mask = masks[index]
        for gene in range(len(first)):
            one, other = first[gene], second[gene]
            first[gene] = other if mask[gene] else one
            second[gene] = one if mask[gene] else other


class Uniform(Crossover):
    """A coin is tossed for each gene to decide which child gets it from which parent.

    It mixes the most, and suits problems where the order of the genes means nothing.
    """

    kind = "uniform"
    title = "Uniform"
    order = 3
    encodings = FREE_GENES
    seconds_a_byte = 7e-11

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        return coins(key, len(pairs), offspring.shape[1])

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> None:
        _exchange_masked(offspring, pairs, np.unpackbits(choices, axis=1))

    def exchanged(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        return np.tile(np.unpackbits(choice, count=parents.shape[1]) == 1, (2, 1))
