"""Deb, Pratap, Agarwal and Meyarivan's NSGA-II."""

from gadesk.core.arrays import Floats
from gadesk.evaluation.fronts import rank_fronts
from gadesk.operators.replacement.by_fronts import ByFronts


class Nsga2(ByFronts):
    """Parents and children are sorted into fronts: first those that no one beats on every objective, then
    those that only they beat, and so on. The best fronts live on. Within one, those with the most room
    around them are preferred, which spreads the population along it."""

    kind = "nsga2"
    title = "NSGA-II"
    order = 10

    def rank(self, scores: Floats, signs: Floats, size: int) -> None:
        rank_fronts(scores, signs)
