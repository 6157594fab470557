"""Deb and Jain's NSGA-III. Within a niche it prefers by Yuan, Xu, Wang and Yao's penalised distance."""

import math
from functools import lru_cache
from itertools import combinations_with_replacement

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import kernel
from gadesk.core.maths.lanes import dot
from gadesk.evaluation.fronts import sorted_into_fronts
from gadesk.evaluation.scores import FITNESS
from gadesk.operators.replacement.by_fronts import ByFronts

_PENALTY = 5.0
"""How much more a step away from a direction counts than a step along it."""


def _lattice(objectives: int, most: int) -> Floats:
    """Das and Dennis's finest grid of shares that add up to 1, with no more than `most` points or else with
    just the corners."""
    divisions = 1
    while math.comb(divisions + objectives, objectives - 1) <= most:
        divisions += 1
    if objectives == 2:
        shares = np.arange(divisions + 1) / divisions
        return np.column_stack([1 - shares, shares])
    picks = combinations_with_replacement(range(objectives), divisions)
    return np.array([np.bincount(each, minlength=objectives) for each in picks]) / divisions


@lru_cache(maxsize=16)
def reference_directions(objectives: int, size: int) -> Floats:
    """Evenly spread unit vectors, a row each. A coarse grid has points only on its rim, so a second one of
    half the width is set inside it."""
    shares = _lattice(objectives, size)
    if not (shares > 0).all(axis=1).any() and size - len(shares) >= objectives:
        shares = np.vstack([shares, (_lattice(objectives, size - len(shares)) + 1 / objectives) / 2])
    return np.asarray(shares / np.sqrt((shares * shares).sum(axis=1, keepdims=True)))


def _normalised(costs: Floats, leaders: Floats) -> Floats:
    """The ideal point goes to 0, and in each objective the leader that is nearest to its axis goes to 1."""
    ideal = leaders.min(axis=0)
    leaders = leaders - ideal
    widest = leaders.max(axis=0)
    widest = np.where(widest > 0, widest, (costs - ideal).max(axis=0))
    widest[widest == 0] = 1
    shares, spans = leaders / widest, widest.copy()
    for axis in range(len(ideal)):
        weights = np.ones(len(ideal))
        weights[axis] = 1e-3
        extreme = (shares * weights).max(axis=1).argmin()
        if shares[extreme, axis] > 1e-6:
            spans[axis] = leaders[extreme, axis]
    return np.asarray((costs - ideal) / spans)


@kernel
def _associate(
    points: Floats,
    directions: Floats,
    order: Integers,
    starts: Integers,
    firsts: Floats,
    niches: Integers,
    distances: Floats,
) -> None:
    """`order` sorts the directions by their first coordinate. `firsts` has that coordinate of each point's
    unit vector, and `starts` its place in the order. The search goes both ways from there, until that
    coordinate alone differs by more than the nearest direction so far does."""
    for who in range(len(points)):
        along, reach = -1.0, math.inf
        length = math.sqrt(dot(points[who], points[who]))
        for way in (1, -1):
            place = starts[who] - (way < 0)
            while 0 <= place < len(order) and not abs(directions[order[place], 0] - firsts[who]) > reach:
                direction, projection = order[place], 0.0
                for objective in range(points.shape[1]):
                    projection += points[who, objective] * directions[direction, objective]
                if projection > along or (projection == along and direction < niches[who]):
                    along, niches[who] = projection, direction
                    if 1e-100 < length < 1e100:
                        reach = math.sqrt(abs(2 - 2 * along / length)) + 1e-7
                place += way
        aside = 0.0
        for objective in range(points.shape[1]):
            gap = points[who, objective] - along * directions[niches[who], objective]
            aside += gap * gap
        distances[who] = along + _PENALTY * math.sqrt(aside)


def nearest_directions(points: Floats, directions: Floats) -> tuple[Integers, Floats]:
    """Each point's direction, and its distance along that plus a penalty for lying to one side."""
    niches, distances = np.zeros(len(points), np.int64), np.empty(len(points))
    order = directions[:, 0].argsort(kind="stable")
    with np.errstate(all="ignore"):  # A point at the ideal has no direction, and is set against them all.
        firsts = points[:, 0] / np.sqrt(np.square(points).sum(axis=1))
    starts = directions[order, 0].searchsorted(firsts)
    _associate(points, directions, order, starts, firsts, niches, distances)
    return niches, distances


class Nsga3(ByFronts):
    """The best fronts of parents and children live on. Evenly spread reference directions fan out from the
    ideal point, and each individual belongs to the nearest one. The last places go to the directions that
    have the fewest individuals so far.

    It spreads a population very evenly over many objectives, if the front meets most of the directions.
    """

    kind = "nsga3"
    title = "NSGA-III"
    order = 11

    def rank(self, scores: Floats, signs: Floats, size: int) -> None:
        feasible, costs, fronts = sorted_into_fronts(scores, signs)
        if not len(feasible):
            return
        count = len(feasible)
        points = _normalised(costs, costs[fronts == 0])
        niches, distances = nearest_directions(points, reference_directions(len(signs), size))

        # Each niche queues its members. All who are first in a queue go before any who is second.
        queues = np.lexsort((distances, fronts, niches))
        turns = np.empty(count, np.int64)
        turns[queues] = np.arange(count) - np.searchsorted(niches[queues], niches[queues])
        scores[feasible, FITNESS] = 0.9 / (1 + turns) - fronts
