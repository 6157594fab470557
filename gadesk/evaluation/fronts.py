"""Several objectives at once: Pareto fronts, crowding and hypervolume.

Fitness is then minus the number of an individual's front, plus less than one for the room around it. So
whatever compares fitness makes NSGA-II's crowded comparison.
"""

import math
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.jit import kernel
from gadesk.evaluation.scores import FITNESS, OBJECTIVE, VIOLATION

MOST_OBJECTIVES = 10
_MOST_MEASURED_EXACTLY = 4


class Tradeoff(NamedTuple):
    names: tuple[str, ...]
    signs: Floats
    """1 for an objective that is minimised and -1 for one that is maximised."""
    reference: Floats
    """The corner from which the hypervolume is measured, in the objectives' own units."""


def tabulate_several(objectives: Floats, violation: Floats) -> Floats:
    """The fitness stays 0 until the individuals are ranked together."""
    scores = np.zeros((len(objectives), OBJECTIVE + objectives.shape[1]))
    scores[:, OBJECTIVE:], scores[:, VIOLATION] = objectives, violation if len(violation) else 0
    if not (finite := np.isfinite(scores)).all():
        scores[~finite.all(axis=1)] = [-np.inf, np.inf, *[np.nan] * objectives.shape[1]]
    return scores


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


def rank_fronts(scores: Floats, tradeoff: Tradeoff) -> None:
    """Fills in the fitness of the feasible. The others are told apart by their violation alone."""
    import moocore

    feasible = np.flatnonzero(scores[:, VIOLATION] == 0)
    if len(feasible):
        costs, fitness = scores[feasible, OBJECTIVE:] * tradeoff.signs, np.zeros(len(feasible))
        fronts = moocore.pareto_rank(costs)
        _crowd(
            costs, fronts - fronts.min(), costs.T.argsort(kind="stable"), np.empty((3, len(costs))), fitness
        )
        scores[feasible, FITNESS] = fitness


def on_front(scores: Floats) -> Integers:
    """Of ranked individuals, the feasible ones that no other beats on every objective."""
    return np.flatnonzero((scores[:, VIOLATION] == 0) & (scores[:, FITNESS] >= 0))


def hypervolume(objectives: Floats, tradeoff: Tradeoff) -> float:
    """Above four objectives it is an estimate, from fixed directions, since the exact cost explodes."""
    import moocore

    costs, reference = objectives * tradeoff.signs, tradeoff.reference * tradeoff.signs
    if not len(costs := costs[(costs < reference).all(axis=1)]):
        return 0.0
    if len(reference) <= _MOST_MEASURED_EXACTLY:
        return float(moocore.hypervolume(costs, ref=reference))
    return float(moocore.hv_approx(costs, ref=reference, nsamples=2048, method="DZ2019-HW"))
