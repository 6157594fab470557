"""How individuals are compared.

A table of scores has a row an individual: its fitness, its constraint violation, then its objectives.
Objectives are in the problem's own units. Fitness is turned so that more is always better. An invalid
individual has the worst fitness and violation there are, so no comparison has to think about NaN.
"""

import math

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import helper, kernel

FITNESS, VIOLATION, OBJECTIVE = range(3)


@helper
def beats(scores: Floats, one: int, rival_scores: Floats, rival: int) -> bool:
    """Less violation wins; among equals, more fitness."""
    violation, rival_violation = scores[one, VIOLATION], rival_scores[rival, VIOLATION]
    fitter = scores[one, FITNESS] > rival_scores[rival, FITNESS]
    # Bitwise operators, because a branch on a coin toss is mispredicted half of the time.
    return (violation < rival_violation) | ((violation == rival_violation) & fitter)  # type: ignore[no-any-return]


@kernel
def _tabulate(objective: Floats, violation: Floats, sign: float, scores: Floats) -> None:
    for individual in range(len(scores)):
        value = objective[individual]
        excess = violation[individual] if len(violation) else 0.0
        valid = math.isfinite(value) and math.isfinite(excess)
        scores[individual, FITNESS] = sign * value if valid else -math.inf
        scores[individual, VIOLATION] = excess if valid else math.inf
        scores[individual, OBJECTIVE] = value if valid else math.nan


NO_VIOLATION: Floats = np.empty(0)


def tabulate(objective: Floats, violation: Floats, maximises: bool) -> Floats:
    scores = np.empty((len(objective), OBJECTIVE + 1))
    _tabulate(objective, violation, 1.0 if maximises else -1.0, scores)
    return scores


def ranking(scores: Floats) -> Integers:
    """The individuals from best to worst. Equals keep their order."""
    return np.lexsort((-scores[:, FITNESS], scores[:, VIOLATION]))


def standings(scores: Floats) -> tuple[Integers, Integers]:
    """For each individual, how many are better and how many are equal to it, itself included."""
    order = ranking(scores)
    ranked = scores[order, :OBJECTIVE]
    opens_group = np.append(True, (ranked[1:] != ranked[:-1]).any(axis=1))
    starts = np.flatnonzero(opens_group)
    group = np.empty(len(scores), np.int64)
    group[order] = np.cumsum(opens_group) - 1
    return starts[group], np.diff(starts, append=len(scores))[group]


@kernel
def find_leaders(scores: Floats, leaders: Integers) -> None:
    """Fills `leaders` with the best individuals, best first. It is an insertion sort, for a few of them."""
    for individual in range(len(scores) if len(leaders) else 0):
        place = min(individual, len(leaders))
        while place > 0 and beats(scores, individual, scores, leaders[place - 1]):
            if place < len(leaders):
                leaders[place] = leaders[place - 1]
            place -= 1
        if place < len(leaders):
            leaders[place] = individual
