"""Crossover of bit strings by logic."""

import numpy as np

from gadesk.core.arrays import Array, Genomes, Integers
from gadesk.encodings.binary import Binary
from gadesk.evaluation.task import Task
from gadesk.operators.crossover.base import Crossover


class Arithmetic(Crossover):
    """One child is the AND of its parents' bits, and the other the OR.

    It sorts the ones into one child and the zeros into the other, which helps only where the count matters.
    """

    kind = "arithmetic"
    title = "Arithmetic"
    encodings = (Binary,)

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        return np.empty((len(pairs), 0))

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> None:
        first, second = offspring[2 * pairs], offspring[2 * pairs + 1]
        offspring[2 * pairs], offspring[2 * pairs + 1] = first & second, first | second
