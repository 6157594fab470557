"""Replacement a pair at a time."""

from collections.abc import Sequence

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.evaluation.scores import find_leaders
from gadesk.evaluation.task import Task
from gadesk.operators.replacement.base import Births, Placed
from gadesk.operators.replacement.generational import Generational


class SteadyState(Generational):
    """Two children at a time take the places of the worst two, and can be parents at once.

    A generation is as many births as there are individuals. The best is never lost.
    """

    kind = "steady_state"
    title = "Steady state"
    order = 2
    uses_elites = False

    def rounds(self, size: int, elites: int) -> Sequence[int]:
        return [2] * (size // 2) + [1] * (size % 2) if size > 2 else [1, 1]

    def replace(
        self,
        parents: Genomes,
        parent_scores: Floats,
        births: Births,
        task: Task,
        size: int,
        may_overwrite: bool,
    ) -> tuple[Genomes, Floats, Placed]:
        if not may_overwrite or len(parents) != size:
            return super().replace(parents, parent_scores, births, task, size, may_overwrite)
        children = births.genomes
        child_scores = births.scores
        # Copying the population for each pair would make a generation cost the square of its size.
        worst = np.empty(len(children), np.int64)
        find_leaders(-parent_scores, worst)
        parents[worst] = children
        parent_scores[worst] = child_scores
        return parents, parent_scores, Placed(size + np.arange(len(children)), worst)
