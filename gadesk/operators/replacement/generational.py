"""The replacement of the simple genetic algorithm."""

from collections.abc import Sequence

import numpy as np

from gadesk.core.arrays import INTEGER, Floats, Integers
from gadesk.core.jit import kernel
from gadesk.evaluation.scores import find_leaders, ranking
from gadesk.operators.replacement.base import Births, Replacement

_FEW = 200


@kernel
def _fill_places(parents: Floats, elites: int, survivors: Integers) -> None:
    """The elites, unless they are many, and then the children."""
    if elites <= _FEW:
        find_leaders(parents, survivors[:elites])
    for place in range(elites, len(survivors)):
        survivors[place] = len(parents) + place - elites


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
