"""What the replacements for several objectives have in common."""

from abc import abstractmethod
from typing import Annotated

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.spec import Unset
from gadesk.evaluation.task import Task
from gadesk.operators.replacement.base import Births, Placed
from gadesk.operators.replacement.best_of_both import BestOfBoth


class ByFronts(BestOfBoth):
    """Parents and children are ranked together, front by front, and the best live on."""

    archive: Annotated[int | None, Unset("none")] = Field(500, ge=2, le=10_000, examples=[500])
    """The best front found so far is kept apart from the population, and is the answer. This is the most
    solutions that it holds. With none, the answer is the front of the last generation."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        return task.has_front

    @abstractmethod
    def rank(self, scores: Floats, signs: Floats, size: int) -> None:
        """Writes the fitness of the feasible: minus the number of the front, plus less than one for the
        place within it. `size` of them will live on."""

    def replace(
        self,
        parents: Genomes,
        parent_scores: Floats,
        births: Births,
        task: Task,
        size: int,
        may_overwrite: bool,
    ) -> tuple[Genomes, Floats, Placed]:
        everyone = np.concatenate([parent_scores, births.scores])
        self.rank(everyone, task.signs, size)
        births.scores[:] = everyone[len(parents) :]
        return super().replace(parents, everyone[: len(parents)], births, task, size, may_overwrite)
