"""The contract of a crossover."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np
from pydantic import Field

from gadesk.core import threads
from gadesk.core.arrays import Array, Genomes, Integers
from gadesk.core.random import occurrences
from gadesk.core.spec import Probability
from gadesk.encodings.binary import Binary
from gadesk.encodings.symbols import Symbols
from gadesk.encodings.values import Values
from gadesk.evaluation.task import Task
from gadesk.operators.base import Operator

OWN = np.array([[0], [1]])
BOTH = 2

FREE_GENES = (Binary, Symbols, Values)
"""The encodings in which any mixture of two genomes, place by place, is a genome."""


@dataclass(slots=True)
class Crossed:
    pairs: Integers
    """The pairs that were crossed. Pair p is rows 2p and 2p + 1 of the offspring."""
    choices: Array
    """A row for each of those pairs: its cuts, its mask or whatever else was drawn."""
    trials: int = 0
    """How many children were weighed, by a crossover that makes several and keeps the best."""


class Crossover(Operator):
    seconds_a_byte: ClassVar[float] = 0
    """Roughly what `apply` takes for each byte of the children. Set it only if several threads may call
    `apply` at once, each with some of the pairs and the same rows of the choices."""

    rate: Probability = Field(0.9, title="Rate per pair")
    """The chance that a pair of parents is crossed; otherwise the children are copies. The rule of thumb
    is 0.8 to 0.95, though some problems do best near 0.6."""

    def cross(self, offspring: Genomes, task: Task, key: int) -> Crossed:
        """Turn copies of the parents into their children, in place."""
        pairs = occurrences(key, len(offspring) // 2, self.rate)
        choices = self.draw(offspring, pairs, task, key + 1)
        seconds = self.seconds_a_byte * offspring.nbytes
        if seconds < threads.LEAST_SECONDS:
            return Crossed(pairs, choices, self.apply(offspring, pairs, choices, task) or 0)
        trials = threads.split_arrays(partial(self._apply_to, offspring, task), (pairs, choices), seconds)
        return Crossed(pairs, choices, sum(trials))

    def _apply_to(self, offspring: Genomes, task: Task, pairs: Integers, choices: Array) -> int:
        return self.apply(offspring, pairs, choices, task) or 0

    @abstractmethod
    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        """Make every random choice, and change nothing."""

    @abstractmethod
    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> int | None:
        """Carry out the choices, with no randomness of its own. Returns any trials."""

    def exchanged(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        """For the two parents of one pair, which genes do not stay in place in their own child."""
        return np.asarray(parents != children)

    def origins(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        """For the two children of one pair, where each gene came from: parent 0, parent 1 or BOTH."""
        handed_over = np.where(children == parents[::-1], 1 - OWN, BOTH)
        return np.where(self.exchanged(parents, children, choice), handed_over, OWN)
