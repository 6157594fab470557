"""Replacement of like by like."""

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.evaluation.task import Task
from gadesk.operators.niches import gaps
from gadesk.operators.replacement.against_parent import AgainstParent
from gadesk.operators.replacement.base import Births, Placed


class Crowding(AgainstParent):
    """Each child competes with whichever of its two parents it is more like (deterministic crowding).

    A child on one peak does not replace a parent on another, so the population can hold several. It works
    best when everyone breeds once.
    """

    kind = "crowding"
    title = "Crowding"
    order = 5

    def replace(
        self,
        parents: Genomes,
        parent_scores: Floats,
        births: Births,
        task: Task,
        size: int,
        may_overwrite: bool,
    ) -> tuple[Genomes, Floats, Placed]:
        paired = len(births.genomes) // 2 * 2
        couples = births.parents[:paired].reshape(-1, 2)
        children = task.encoding.traits(births.genomes[:paired]).reshape(len(couples), 2, -1)
        elders = task.encoding.traits(parents)[couples]
        crosswise = gaps(children, elders[:, ::-1]).sum(axis=1) < gaps(children, elders).sum(axis=1)
        rivals = np.append(np.where(crosswise[:, None], couples[:, ::-1], couples), births.parents[paired:])
        return super().replace(
            parents,
            parent_scores,
            Births(births.genomes, births.scores, rivals),
            task,
            size,
            may_overwrite,
        )
