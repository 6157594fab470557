"""Replacement within the family."""

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import kernel
from gadesk.evaluation.scores import beats
from gadesk.operators.replacement.base import Births
from gadesk.operators.replacement.best_of_both import BestOfBoth


@kernel
def _duel(everyone: Floats, parents: Integers, survivors: Integers) -> None:
    for child in range(len(everyone) - len(survivors)):
        if not beats(everyone, survivors[parents[child]], everyone, len(survivors) + child):
            survivors[parents[child]] = len(survivors) + child


class AgainstParent(BestOfBoth):
    """A child takes the place of its own parent if it is at least as good, and of no one else.

    Good families cannot crowd out the others, so the population keeps several regions in play for longer.
    """

    kind = "against_parent"
    title = "Child against parent"
    order = 4

    def survivors(self, parents: Floats, births: Births, size: int) -> Integers:
        if len(parents) != size:  # The population is being resized.
            return super().survivors(parents, births, size)
        survivors = np.arange(size)
        _duel(np.concatenate([parents, births.scores]), births.parents, survivors)
        return survivors
