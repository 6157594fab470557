"""Selection in proportion to fitness."""

import math

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.jit import kernel
from gadesk.core.problem import Problem
from gadesk.core.scores import FITNESS, VIOLATION
from gadesk.operators.selection.base import WheelSelection

RAW, FROM_WORST, BY_VIOLATION, EQUAL = range(4)

_CAPTIONS = {
    RAW: "Each share is in proportion to fitness.",
    FROM_WORST: "Each share is in proportion to the distance from the worst individual.",
    BY_VIOLATION: "No one is feasible, so each share is the distance from the worst violation.",
    EQUAL: "No one is fitter than another, so the shares are equal.",
}


@kernel
def _weigh(scores: Floats, maximises: bool, weights: Floats) -> int:
    """Fills in the weights and returns the rule that gave them."""
    least_violation = math.inf
    for individual in range(len(scores)):
        least_violation = min(least_violation, scores[individual, VIOLATION])
    any_feasible = least_violation == 0

    worst, best = math.inf, -math.inf
    for individual in range(len(scores)):
        violation = scores[individual, VIOLATION]
        merit = -violation
        if any_feasible:
            merit = scores[individual, FITNESS] if violation == 0 else -math.inf
        weights[individual] = merit
        if merit > -math.inf:
            worst, best = min(worst, merit), max(best, merit)

    if worst >= best:
        for individual in range(len(scores)):
            weights[individual] = weights[individual] == best
        return EQUAL
    raw = any_feasible and maximises and worst >= 0
    floor = 0.0 if raw else worst
    # Halved and scaled to at most 1, so that no difference or sum overflows.
    span = best / 2 - floor / 2
    for individual in range(len(scores)):
        share = (weights[individual] / 2 - floor / 2) / span if span > 0 else weights[individual] == best
        weights[individual] = max(share, 0.0)
    return RAW if raw else FROM_WORST if any_feasible else BY_VIOLATION


class Roulette(WheelSelection):
    """Each individual gets a segment of a wheel in proportion to its fitness, and a marble picks a parent.

    One outstanding individual can take over the wheel, and once all are nearly as good as each other it
    hardly tells them apart. Rank and tournament selection have neither weakness.
    """

    kind = "roulette"
    title = "Roulette wheel"
    order = 1

    def weights(self, scores: Floats, problem: Problem, generation: int) -> Floats:
        weights = np.empty(len(scores))
        _weigh(scores, problem.maximises, weights)
        return weights

    def caption(self, scores: Floats, problem: Problem, generation: int) -> str:
        rule = _weigh(scores, problem.maximises, np.empty(len(scores)))
        left_out = rule != BY_VIOLATION and scores[:, VIOLATION].min() == 0 < scores[:, VIOLATION].max()
        return _CAPTIONS[rule] + (" The infeasible and invalid get none." if left_out else "")
