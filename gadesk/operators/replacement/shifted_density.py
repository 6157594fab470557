"""Li, Yang and Liu's shift-based density estimation (SDE), as the way to thin the last front."""

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.evaluation.fronts import last_front, sorted_into_fronts
from gadesk.evaluation.scores import FITNESS
from gadesk.evaluation.thinning import thin_by_shifted_distance
from gadesk.operators.replacement.by_fronts import ByFronts


class ShiftedDensity(ByFronts):
    """The best fronts of parents and children live on. If the last of them is too large, the individuals that
    are least ahead of their nearest rivals are removed, one at a time.

    That removes both the crowded and those that lag behind, so it works even with many objectives, where
    nearly everyone is on the first front. The front may have any shape. It is known as SDE.
    """

    kind = "shifted_density"
    title = "Shifted density"
    order = 13

    def rank(self, scores: Floats, signs: Floats, size: int) -> None:
        feasible, costs, fronts = sorted_into_fronts(scores, signs)
        if not len(feasible):
            return
        last, places = last_front(fronts, size)
        members = np.flatnonzero(fronts == last)
        kept, room = thin_by_shifted_distance(costs[members], places)
        fitness = 0.5 - fronts
        fitness[members] = np.where(kept, 0.9 - 0.8 / (1 + room), 0) - last
        scores[feasible, FITNESS] = fitness
