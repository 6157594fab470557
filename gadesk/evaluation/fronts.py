"""Several objectives at once: Pareto fronts and crowding.

`signs` turn objectives into costs, so that less is better in each.
"""

import math

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.jit import kernel
from gadesk.evaluation.scores import FITNESS, OBJECTIVE, VIOLATION

MOST_OBJECTIVES = 10


@kernel
def _crowd(costs: Floats, fronts: Array, orders: Integers, scratch: Floats, fitness: Floats) -> None:
    """`orders` sorts by each objective. Walking it meets each front's members in order too."""
    last, span = scratch[0], scratch[1]
    for objective in range(costs.shape[1]):
        for direction in (1, -1):
            for front in range(len(last)):
                last[front] = math.nan
            for who in orders[objective][::direction]:
                front, cost = fronts[who], costs[who, objective]
                if math.isnan(last[front]):
                    fitness[who] = math.inf
                    span[front] = cost if direction == 1 else cost - span[front]
                elif direction == -1 and span[front] > 0:
                    gap = (last[front] - cost) / span[front]
                    fitness[who] += gap
                    fitness[int(scratch[2, front])] += gap
                last[front], scratch[2, front] = cost, who
    for who in range(len(fitness)):
        fitness[who] = 0.9 * (1 - 1 / (1 + fitness[who])) - fronts[who]


def sorted_into_fronts(scores: Floats, signs: Floats) -> tuple[Integers, Floats, Integers]:
    """The feasible rows, their costs, and the number of each one's front, from 0."""
    import moocore

    feasible = np.flatnonzero(scores[:, VIOLATION] == 0)
    costs = scores[feasible, OBJECTIVE : OBJECTIVE + len(signs)] * signs
    if not len(feasible):
        return feasible, costs, feasible
    fronts = moocore.pareto_rank(costs)
    return feasible, costs, fronts - fronts.min()


def last_front(fronts: Integers, size: int) -> tuple[int, int]:
    """The number of the last front from which any of `size` survivors come, and how many places it gets."""
    last = int(np.sort(fronts)[:size][-1])
    return last, size - int(np.count_nonzero(fronts < last))


def rank_fronts(scores: Floats, signs: Floats) -> None:
    """Writes NSGA-II's crowded comparison into the fitness of the feasible: minus the number of the front,
    plus less than one for the room around the individual. The others are told apart by their violation."""
    feasible, costs, fronts = sorted_into_fronts(scores, signs)
    if len(feasible):
        fitness = np.zeros(len(feasible))
        _crowd(costs, fronts, costs.T.argsort(kind="stable"), np.empty((3, len(costs))), fitness)
        scores[feasible, FITNESS] = fitness


@kernel
def _sweep(scores: Floats, signs: Floats, order: Integers, members: Array) -> None:
    """With two objectives, those on the front set a new record in the second when sorted by the first."""
    first = second = math.inf
    for who in order:
        own_first, own_second = signs[0] * scores[who, OBJECTIVE], signs[1] * scores[who, OBJECTIVE + 1]
        if scores[who, VIOLATION] == 0 and (
            own_second < second or (own_first, own_second) == (first, second)
        ):
            members[who] = True
            first, second = own_first, own_second


def on_front(scores: Floats, signs: Floats) -> Integers:
    """The feasible individuals that no other beats on every objective."""
    if len(signs) == 2:
        members = np.zeros(len(scores), bool)
        order = np.lexsort((signs[1] * scores[:, OBJECTIVE + 1], signs[0] * scores[:, OBJECTIVE]))
        _sweep(scores, signs, order, members)
        return members.nonzero()[0]

    import moocore

    feasible = np.flatnonzero(scores[:, VIOLATION] == 0)
    costs = scores[feasible, OBJECTIVE : OBJECTIVE + len(signs)] * signs
    return feasible[moocore.is_nondominated(costs, keep_weakly=True)] if len(costs) else feasible


def corner_beyond(objectives: Floats, signs: Floats) -> Floats:
    """A reference point for hypervolumes, a little beyond the worst of some solutions."""
    costs = objectives * signs
    costs = costs[np.isfinite(costs).all(axis=1)]
    if not len(costs):
        return np.zeros(len(signs))
    return np.asarray((costs.max(axis=0) + 0.1 * np.ptp(costs, axis=0) + 1e-12) * signs)
