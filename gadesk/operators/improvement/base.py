"""The contract of an improvement step, and the choice of none."""

from abc import abstractmethod

from gadesk.core.arrays import Genomes
from gadesk.core.problem import Problem
from gadesk.operators.base import Operator


class Improvement(Operator):
    @abstractmethod
    def improve(self, offspring: Genomes, problem: Problem, key: int) -> None:
        """Change the offspring in place, before they are scored. The first population is improved too."""


class NoImprovement(Improvement):
    """Children are scored just as crossover and mutation leave them."""

    kind = "none"
    title = "None"
    order = 0

    def improve(self, offspring: Genomes, problem: Problem, key: int) -> None:
        pass
