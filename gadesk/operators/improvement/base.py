"""The contract of an improvement step, and the choice of none."""

from abc import abstractmethod

from gadesk.core.arrays import Genomes
from gadesk.evaluation.task import Task
from gadesk.operators.base import Operator


class Improvement(Operator):
    @property
    def idle(self) -> bool:
        """Whether it leaves every child as it is."""
        return False

    @abstractmethod
    def improve(self, offspring: Genomes, task: Task, key: int) -> int:
        """Change the offspring in place, before they are scored. Returns how many changes it weighed."""

    def found(self, genomes: Genomes, task: Task, key: int) -> int:
        """The same for a random population."""
        return self.improve(genomes, task, key)


class NoImprovement(Improvement):
    """Children are scored just as crossover and mutation leave them."""

    kind = "none"
    title = "None"
    order = 0

    @property
    def idle(self) -> bool:
        return True

    def improve(self, offspring: Genomes, task: Task, key: int) -> int:
        return 0
