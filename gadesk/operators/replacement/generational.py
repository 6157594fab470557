"""The replacement of the simple genetic algorithm."""

from collections.abc import Sequence

import numpy as np

from gadesk.core import threads
from gadesk.core.arrays import INTEGER, Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.memory import COPYING_SECONDS
from gadesk.evaluation.scores import find_leaders, ranking
from gadesk.evaluation.task import Task
from gadesk.operators.replacement.base import Births, Placed, Replacement, Replacer, gather

_FEW = 200


@kernel
def _fill_places(parents: Floats, elites: int, survivors: Integers) -> None:
    """The elites, unless they are many, and then the children."""
    if elites <= _FEW:
        find_leaders(parents, survivors[:elites])
    for place in range(elites, len(survivors)):
        survivors[place] = len(parents) + place - elites


@kernel
def _replace(
    parents: Genomes,
    parent_scores: Floats,
    children: Genomes,
    child_scores: Floats,
    survivors: Integers,
    genomes: Genomes,
    scores: Floats,
) -> None:
    _fill_places(parent_scores, len(survivors) - len(children), survivors)
    gather(parents, parent_scores, children, child_scores, survivors, genomes, scores)


class Generational(Replacement):
    """The children replace all their parents, except for the elites, which are copied unchanged."""

    kind = "generational"
    title = "Generational"
    order = 1
    uses_elites = True

    def rounds(self, size: int, elites: int) -> Sequence[int]:
        return (size - elites,)

    def survivors(self, parents: Floats, births: Births, size: int) -> Integers:
        before, born = len(parents), len(births.scores)
        kept = size - born if size - born < before else before
        survivors = np.empty(kept + born, INTEGER)
        if kept > _FEW:
            survivors[:kept] = ranking(parents)[:kept]
        _fill_places(parents, kept, survivors)
        return survivors

    def replacer(self) -> Replacer:
        return self._replace_at_once

    def _replace_at_once(
        self,
        parents: Genomes,
        parent_scores: Floats,
        births: Births,
        task: Task,
        size: int,
        may_overwrite: bool,
    ) -> tuple[Genomes, Floats, Placed]:
        """In a small population, going back to Python between the steps takes longer than they do."""
        is_small = COPYING_SECONDS * parents.nbytes < threads.LEAST_SECONDS
        if not (is_small and len(parents) == size <= len(births.scores) + _FEW):
            return self.replace(parents, parent_scores, births, task, size, may_overwrite)
        survivors = np.empty(size, INTEGER)
        genomes, scores = np.empty(parents.shape, parents.dtype), np.empty(parent_scores.shape)
        _replace(parents, parent_scores, births.genomes, births.scores, survivors, genomes, scores)
        return genomes, scores, Placed(survivors)
