"""The replacement of the simple genetic algorithm."""

from collections.abc import Sequence

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.evaluation.scores import find_leaders, ranking
from gadesk.operators.replacement.base import Births, Replacement

_FEW = 200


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
        kept = min(size - born, before)
        survivors = np.arange(before - kept, before + born)
        if kept > _FEW:
            survivors[:kept] = ranking(parents)[:kept]
        elif kept:
            find_leaders(parents, survivors[:kept])
        return survivors
