"""Choosing which members of a front to keep. Costs have a row a member, and less is better in each column.

Members leave one at a time. If all were judged at once, two close neighbours would both go and leave a gap.
"""

import math

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.jit import helper, kernel

_USUAL = 0.9
"""The share of a front's members that set its scale."""
_SLIGHT = 1e-3
"""What the other objectives weigh when the end of a front in one of them is chosen."""


@helper
def _area_of(costs: Floats, who: int, left: int, right: int) -> float:
    if left < 0 or right == len(costs):
        return math.inf
    return float((costs[right, 0] - costs[who, 0]) * (costs[left, 1] - costs[who, 1]))


@helper
def _replay_match(areas: Floats, tree: Integers, node: int) -> None:
    one, other = tree[2 * node], tree[2 * node + 1]
    tree[node] = other if areas[other] < areas[one] else one


@helper
def _set_area(areas: Floats, tree: Integers, who: int, area: float) -> None:
    areas[who] = area
    node = (len(areas) + who) // 2
    while node:
        _replay_match(areas, tree, node)
        node //= 2


@helper
def thin_staircase(costs: Floats, count: int, areas: Floats, links: Integers, kept: Array) -> None:
    """Of a front in two objectives, sorted by the first, drops whoever alone dominates the least area.

    `links` is scratch space, of four numbers a member.
    """
    size = len(costs)
    left = links[:size]
    right = links[size : 2 * size]
    tree = links[2 * size : 4 * size]  # A knockout tournament, whose node 1 holds the least area.
    for who in range(size):
        left[who] = who - 1
        right[who] = who + 1
        tree[size + who] = who
        areas[who] = _area_of(costs, who, who - 1, who + 1)
        kept[who] = True
    for node in range(size - 1, 0, -1):
        _replay_match(areas, tree, node)
    for _ in range(size - count):
        who = tree[1]
        while not kept[who]:  # Only infinite areas are left, and those who have gone tie with them.
            who = (who + 1) % size
        kept[who] = False
        _set_area(areas, tree, who, math.inf)
        before, after = left[who], right[who]
        if before >= 0:
            right[before] = after
            _set_area(areas, tree, before, _area_of(costs, before, left[before], after))
        if after < size:
            left[after] = before
            _set_area(areas, tree, after, _area_of(costs, after, before, right[after]))


@helper
def _add_leads(values: Floats, own: float, sign: float, leads: Floats) -> None:
    for who in range(len(leads)):
        lead = sign * (values[who] - own)
        lead = lead if lead > 0 else 0.0
        leads[who] += lead * lead


@kernel
def _thin_by_leads(
    points: Floats, count: int, scratch: Floats, nearest: Integers, safe: Array, kept: Array
) -> None:
    """`points` has a row an objective, so that the inner loops vectorise."""
    size = points.shape[1]
    room, leads = scratch[0], scratch[1]
    for who in range(size):
        room[who] = math.inf
        nearest[who] = who
        kept[who] = True
    for rival in range(size):
        for who in range(size):
            leads[who] = 0.0
        for objective in range(len(points)):
            _add_leads(points[objective], points[objective, rival], -1.0, leads)
        leads[rival] = math.inf
        for who in range(size):
            nearer = leads[who] < room[who]
            room[who] = leads[who] if nearer else room[who]
            nearest[who] = rival if nearer else nearest[who]
    for who in range(size):
        if safe[who]:
            room[who], nearest[who] = math.inf, who

    left = size
    while left > count:
        weakest, least = -1, math.inf
        for who in range(size):
            if room[who] <= least and kept[who]:
                weakest, least = who, room[who]
        if kept[nearest[weakest]]:
            kept[weakest], room[weakest] = False, math.inf
            left -= 1
            continue
        # Its nearest rival has gone. Room only ever grows, so there was no need to measure it sooner.
        for who in range(size):
            leads[who] = 0.0 if kept[who] else math.inf
        for objective in range(len(points)):
            _add_leads(points[objective], points[objective, weakest], 1.0, leads)
        leads[weakest] = math.inf
        closest, least = weakest, math.inf
        for who in range(size):
            if leads[who] < least:
                closest, least = who, leads[who]
        room[weakest] = least
        nearest[weakest] = closest


def ideal_and_spans(costs: Floats) -> tuple[Floats, Floats]:
    """The best of each objective, and how far from it most members lie.

    The very worst do not set the scale: often they are far from the true front, and barely ahead elsewhere.
    """
    ordered = np.sort(costs.T, axis=1)
    ideal = ordered[:, 0]
    widest = ordered[:, -1] - ideal
    usual = ordered[:, int(_USUAL * (len(costs) - 1))] - ideal
    return ideal, np.where(usual > 1e-6 * widest, usual, widest)


def thin_by_shifted_distance(costs: Floats, count: int) -> tuple[Array, Floats]:
    """Who is kept, and their room. Whoever has the least room leaves, but the ends stay.

    A member's room is the distance to its nearest rival, counting only the objectives in which it is ahead
    (Li, Yang and Liu's shift-based density). It is small both in a crowd and behind the others.
    """
    ideal, spans = ideal_and_spans(costs)
    points = np.ascontiguousarray(((costs - ideal) / np.where(spans > 0, spans, 1)).T)
    size = len(costs)
    safe = np.zeros(size, bool)
    kept = np.empty(size, bool)
    scratch = np.empty((2, size))
    safe[(points + _SLIGHT * points.sum(axis=0)).argmin(axis=1)] = True
    _thin_by_leads(points, count, scratch, np.empty(size, np.int64), safe, kept)
    return kept, np.sqrt(scratch[0])
