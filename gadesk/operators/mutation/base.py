"""The contract of a mutation."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Genomes, Integers
from gadesk.core.random import occurrences
from gadesk.core.spec import Probability
from gadesk.evaluation.task import Task
from gadesk.operators.base import Operator

APPLYING = 4
"""The stage's keys from this one on belong to `apply`."""


class Mutation(Operator):
    """Its record is the sites that it chose. A site is `child * genome length + gene`."""

    rate: Probability
    outcomes: ClassVar[int] = 20
    """How many neighbours a hill climber tries at each site, where the change itself is random."""

    def mutate(self, offspring: Genomes, task: Task, key: int) -> Integers:
        """Change the offspring in place."""
        sites = self.draw(offspring, task, key)
        self.apply(offspring, sites, task, key + APPLYING)
        return sites

    def again(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None:
        """Make the changes that `mutate` made with this key, and of which `sites` is the record."""
        self.apply(offspring, sites, task, key + APPLYING)

    def moves(self, length: int) -> int:
        """The size of a genome's neighbourhood."""
        return self.outcomes * length

    def sites_of(self, offspring: Genomes, moves: Integers) -> Integers:
        """The sites at which each child makes its own one of those moves."""
        length = offspring.shape[1]
        return np.asarray(np.arange(0, offspring.size, length) + moves % length)

    def changes_per_child(self, length: int) -> float:
        return self.rate

    def rate_for(self, changes: float, length: int) -> float:
        """The rate that makes about this many changes to a child."""
        return min(changes, 1) / 2

    @abstractmethod
    def draw(self, offspring: Genomes, task: Task, key: int) -> Integers:
        """Choose the sites, and change nothing."""

    @abstractmethod
    def apply(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None: ...


class GeneMutation(Mutation):
    rate: Probability = Field(0.01, title="Rate per gene")
    """The chance that each gene of each child is changed. The rule of thumb is 0.005 to 0.01; for long
    genomes, about one divided by their length."""

    def changes_per_child(self, length: int) -> float:
        return self.rate * length

    def rate_for(self, changes: float, length: int) -> float:
        return per_genome(changes, length)

    def draw(self, offspring: Genomes, task: Task, key: int) -> Integers:
        return occurrences(key, offspring.size, self.rate)


class ChildMutation(Mutation):
    rate: Probability = Field(0.2, title="Rate per child")
    """The chance that a child is changed, once."""

    def draw(self, offspring: Genomes, task: Task, key: int) -> Integers:
        return self.draw_sites(offspring, occurrences(key, len(offspring), self.rate), key + 1)

    @abstractmethod
    def draw_sites(self, offspring: Genomes, children: Integers, key: int) -> Integers: ...


def per_genome(changes: float, length: int) -> float:
    """The rate per gene, to two digits, that changes about this many genes of a genome."""
    return float(f"{min(changes / length, 0.5):.2g}")
