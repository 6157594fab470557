"""How many independent starts of a search have come to the same answer."""

import math
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION


class Tally(NamedTuple):
    starts: float = 0
    agreeing: float = 0
    fitness: float = -math.inf
    """What those that agree have reached. No start has done noticeably better."""
    spread: float = 0
    """How much random points differ, which tells what is a small difference near 0."""

    def is_alike(self, fitness: float) -> bool:
        # In a very wide box the spread is no guide to what counts as 0, so it is capped.
        allowed = 1e-6 * min(abs(fitness), self.spread) + 1e-10 * min(self.spread, 1)
        return abs(float(fitness) - self.fitness) <= allowed

    def with_start(self, fitness: float) -> "Tally":
        """After one more start, whose best feasible fitness is given, or minus infinity."""
        counted = self._replace(starts=self.starts + 1)
        if self.is_alike(fitness):
            return counted._replace(agreeing=self.agreeing + 1)
        return counted._replace(agreeing=1, fitness=float(fitness)) if fitness > self.fitness else counted


def spread_of(scores: Floats) -> float:
    """The median distance of the valid objectives from their median."""
    objectives = scores[scores[:, VIOLATION] < np.inf, OBJECTIVE]
    return float(np.median(np.abs(objectives - np.median(objectives)))) if len(objectives) else 0.0
