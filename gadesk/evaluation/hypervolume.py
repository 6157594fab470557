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
def _face_points(objectives: int) -> Floats:
    """Fixed points on the far faces of the unit cube, a column each. Each face gets a Latin hypercube."""
    share = _RAYS // objectives
    draws = uniforms(objectives, objectives * objectives * share).reshape(objectives, objectives, share)
    points = (draws.argsort(axis=2, kind="stable") + 0.5) / share
    points[np.arange(objectives), np.arange(objectives)] = 1
    return np.ascontiguousarray(points.transpose(0, 2, 1)).reshape(objectives, -1)


@kernel
def _follow_rays(depths: Floats, slopes: Floats, found: Floats) -> None:
    """Each ray stands for a thin pyramid with its tip at the corner. A member that dominates t times the
    ray's length dominates t to the power of the number of objectives times that pyramid.

    `slopes` are one over the rays' ends. Adds the largest such power of each ray to the first row of `found`,
    and their sum to the second.
    """
    largest = found[0]
    total = found[1]
    reach = found[2]
    power = found[3]
    for who in range(len(depths)):
        for ray in range(len(reach)):
            reach[ray], power[ray] = math.inf, 1.0
        for objective in range(len(slopes)):
            depth = depths[who, objective]
            own = slopes[objective]
            for ray in range(len(reach)):
                limit = depth * own[ray]
                reach[ray] = limit if limit < reach[ray] else reach[ray]
        for _ in range(len(slopes)):
            for ray in range(len(reach)):
                power[ray] *= reach[ray]
        for ray in range(len(reach)):
            largest[ray] = power[ray] if power[ray] > largest[ray] else largest[ray]
            total[ray] += power[ray]


def _cast(depths: Floats, ends: Floats) -> Floats:
    found = np.zeros((4, ends.shape[1]))
    _follow_rays(depths, np.ascontiguousarray(1 / ends), found)
    return found


def _depths(costs: Floats, corner: Floats) -> tuple[Floats, float]:
    """How far within the corner the members lie, as shares of the box around them all, and its volume."""
    depths = corner - costs[(costs < corner).all(axis=1)]
    box = depths.max(axis=0, initial=0)
    return depths / box, math.prod(box.tolist())


def estimated_hypervolume(costs: Floats, corner: Floats) -> float:
    """The sum of the members' own boxes, times the share of that which is not counted twice.

    As in Karp and Luby's method, the samples come from those boxes, since in many dimensions they may fill a
    tiny part of the box around them all.
    """
    depths, box = _depths(costs, corner)
    if not len(depths):
        return 0.0
    points = _face_points(len(corner))
    volumes = depths.prod(axis=1).cumsum()
    owners = np.searchsorted(volumes, (np.arange(points.shape[1]) + 0.5) * (volumes[-1] / points.shape[1]))
    largest, total = _cast(depths, points * depths[owners].T)[:2]
    return float(box * volumes[-1] * math.fsum((largest / total).tolist()) / len(total))


def hypervolume(costs: Floats, corner: Floats) -> float:
    """Above four objectives it is an estimate, since the cost of the exact figure explodes."""
    if len(corner) == 2:
        return staircase_area(costs.take(costs[:, 0].argsort(kind="stable"), axis=0), corner)
    if len(corner) > MOST_MEASURED_EXACTLY:
        return estimated_hypervolume(costs, corner)

    import moocore

    costs = costs[(costs < corner).all(axis=1)]
    return float(moocore.hypervolume(costs, ref=corner)) if len(costs) else 0.0


def comparable_hypervolume(costs: Floats, corner: Floats) -> float:
    """For telling a small gain. From four objectives on it is a rough estimate, but from rays that stay the
    same, so that two fronts that are much alike get the same error."""
    if len(corner) < MOST_MEASURED_EXACTLY:
        return hypervolume(costs, corner)
    depths, box = _depths(costs, corner)
    largest = _cast(depths, _face_points(len(corner)))[0]
    return box * math.fsum(largest.tolist()) / len(largest)
