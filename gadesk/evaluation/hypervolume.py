"""The hypervolume: the size of the region that a front dominates, up to a reference point, its corner."""

import math
from functools import cache

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.jit import kernel
from gadesk.core.random import uniforms

MOST_MEASURED_EXACTLY = 4
_RAYS = 512


@kernel
def staircase_area(costs: Floats, corner: Floats) -> float:
    """The hypervolume in two objectives, of costs that are sorted by the first."""
    area, ceiling = 0.0, corner[1]
    for who in range(len(costs)):
        if costs[who, 0] < corner[0] and costs[who, 1] < ceiling:
            area += (corner[0] - costs[who, 0]) * (ceiling - costs[who, 1])
            ceiling = costs[who, 1]
    return area


@cache
def _rays(objectives: int) -> Floats:
    """Fixed points on the far faces of the unit cube, a column each, as one over their coordinates.

    They are a Latin hypercube on each face, which evens out most of the error of sampling.
    """
    share = _RAYS // objectives
    draws = uniforms(objectives, objectives * objectives * share).reshape(objectives, objectives, share)
    ends = (draws.argsort(axis=2, kind="stable") + 0.5) / share
    ends[np.arange(objectives), np.arange(objectives)] = 1
    return np.asarray(1 / ends.reshape(objectives, -1))


@kernel
def _dominated_share(depths: Floats, rays: Floats, scratch: Floats) -> float:
    """Each ray stands for a thin pyramid with its tip at the corner. If a front dominates the share t of the
    ray, it dominates t to the power of the number of objectives of that pyramid."""
    farthest, reach = scratch[0], scratch[1]
    for who in range(len(depths)):
        for ray in range(len(reach)):
            reach[ray] = math.inf
        for objective in range(len(rays)):
            depth, slopes = depths[who, objective], rays[objective]
            for ray in range(len(reach)):
                limit = depth * slopes[ray]
                reach[ray] = limit if limit < reach[ray] else reach[ray]
        for ray in range(len(reach)):
            farthest[ray] = reach[ray] if reach[ray] > farthest[ray] else farthest[ray]
    total = 0.0
    for ray in range(len(reach)):
        share = 1.0
        for _ in range(len(rays)):
            share *= farthest[ray]
        total += share
    return total / len(reach)


def estimated_hypervolume(costs: Floats, corner: Floats) -> float:
    depths = corner - costs[(costs < corner).all(axis=1)]
    if not len(depths):
        return 0.0
    box, rays = depths.max(axis=0), _rays(len(corner))
    return math.prod(box.tolist(), start=_dominated_share(depths / box, rays, np.zeros((2, rays.shape[1]))))


def hypervolume(costs: Floats, corner: Floats) -> float:
    """Above four objectives it is an estimate, since the cost of the exact figure explodes."""
    if len(corner) == 2:
        return staircase_area(costs.take(costs[:, 0].argsort(kind="stable"), axis=0), corner)
    if len(corner) > MOST_MEASURED_EXACTLY:
        return estimated_hypervolume(costs, corner)

    import moocore

    costs = costs[(costs < corner).all(axis=1)]
    return float(moocore.hypervolume(costs, ref=corner)) if len(costs) else 0.0


def quick_hypervolume(costs: Floats, corner: Floats) -> float:
    """An estimate from four objectives on, where the exact figure takes longer than a generation."""
    return (hypervolume if len(corner) < MOST_MEASURED_EXACTLY else estimated_hypervolume)(costs, corner)
