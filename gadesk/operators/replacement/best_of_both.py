"""Replacement by merit alone, known as (mu + lambda)."""

from collections.abc import Sequence

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.evaluation.scores import ranking
from gadesk.operators.replacement.base import Births, Replacement


class BestOfBoth(Replacement):
    """Parents and children compete, and the best of them all live on: (mu + lambda) selection.

    Nothing good is ever lost, but variety goes quickly, so it needs a high mutation rate.
    """

    kind = "best_of_both"
    title = "Best of both"
    order = 3

    def rounds(self, size: int, elites: int) -> Sequence[int]:
        return (size,)

    def survivors(self, parents: Floats, births: Births, size: int) -> Integers:
        children = births.scores
        # A child wins a tie, so that the population can drift across a plateau.
        best = ranking(np.concatenate([children, parents]))[:size]
        return (best + len(parents)) % (len(parents) + len(children))
