"""Replacement that keeps trees from growing without getting better."""

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.encodings.tree.encoding import Tree
from gadesk.evaluation.scores import FITNESS, ranking
from gadesk.evaluation.task import Task
from gadesk.operators.replacement.base import Births, Placed, gathered
from gadesk.operators.replacement.best_of_both import BestOfBoth


class SizeFront(BestOfBoth):
    """Parents and children compete on fitness and on size at once. First come those that no smaller tree
    beats, then those that only they beat, and so on; repeats of a score come last.

    It controls bloat, and keeps the best formula of each size for you to choose from.
    """

    kind = "size_front"
    title = "Accuracy and size"
    order = 6

    @classmethod
    def suits(cls, task: Task) -> bool:
        return super().suits(task) and isinstance(task.encoding, Tree)

    def replace(
        self,
        parents: Genomes,
        parent_scores: Floats,
        births: Births,
        task: Task,
        size: int,
        may_overwrite: bool,
    ) -> tuple[Genomes, Floats, Placed]:
        import moocore

        scores = np.concatenate([parent_scores, births.scores])
        sizes = np.concatenate([np.count_nonzero(each, axis=1) for each in (parents, births.genomes)])
        order = ranking(scores)
        fitness = scores[order, FITNESS]
        with np.errstate(invalid="ignore"):
            levels = np.cumsum(np.append(True, np.abs(np.diff(fitness)) > 1e-5 * np.abs(fitness[1:])))
        smallest = np.lexsort((sizes[order], levels))  # Of each level of fitness, the smallest tree leads.
        order = order[smallest]
        repeats = np.append(False, np.diff(levels) == 0) | ~np.isfinite(fitness)
        fronts = np.full(len(order), len(order))
        fronts[~repeats] = (
            moocore.pareto_rank(np.stack([levels, sizes[order]], axis=1)[~repeats])
            if not repeats.all()
            else 0
        )
        return gathered(
            np.sort(order[np.argsort(fronts, kind="stable")[:size]]), parents, parent_scores, births
        )
