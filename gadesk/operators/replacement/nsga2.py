"""Replacement for several objectives."""

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.evaluation.fronts import rank_fronts
from gadesk.evaluation.task import Task
from gadesk.operators.replacement.base import Births, Placed
from gadesk.operators.replacement.best_of_both import BestOfBoth


class Nsga2(BestOfBoth):
    """Parents and children are sorted into fronts: first those that no one beats on every objective, then
    those that only they beat, and so on. The best fronts live on. Within one, those with the most room
    around them are preferred, which spreads the population along it."""

    kind = "nsga2"
    title = "NSGA-II"
    order = 10

    @classmethod
    def suits(cls, task: Task) -> bool:
        return task.has_front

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
        rank_fronts(everyone, task.signs)
        births.scores[:] = everyone[len(parents) :]
        return super().replace(parents, everyone[: len(parents)], births, task, size, may_overwrite)
