"""The contract of an improvement step, and the choice of none."""

from abc import abstractmethod
from typing import ClassVar

from gadesk.core.arrays import Floats, Genomes
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.task import Task
from gadesk.operators.base import Operator


class Improvement(Operator):
    uses_scores: ClassVar[bool] = False
    """Whether it has a `mend` step."""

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

    def mend(self, offspring: Genomes, scores: Floats, task: Task, evaluate: Evaluator, key: int) -> int:
        """Change scored offspring and their scores in place. Returns how many more points it scored."""
        return 0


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
